"""One module a command of `risloc`."""
