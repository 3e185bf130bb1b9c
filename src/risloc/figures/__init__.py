"""One module a kind of figure, and one shared style."""
