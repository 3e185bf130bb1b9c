"""Metrics, intervals and verdicts, from evaluation cubes."""
