"""The jobs that follow from the settings. Light: the Snakefile imports it."""
