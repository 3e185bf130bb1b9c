"""The coupled-dipole channel. Knows nothing of files, settings or learning."""
