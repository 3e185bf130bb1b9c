"""The localisation methods."""
