"""One thin entry point a workflow rule: read, call, write."""
