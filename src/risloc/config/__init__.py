"""The typed settings, how they are read, and the figures as data."""
