"""The one exception that users are shown without a traceback."""


class RislocError(ValueError):
    """A problem that the user can fix. Its message is one line that names the cause."""
