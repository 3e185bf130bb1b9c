"""The pilot protocol and the Method interface."""
