"""The error that users see instead of a traceback."""


class InputError(Exception):
    """Something the user can fix. The message gives the place, the cause and the fix."""
