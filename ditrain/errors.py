"""The error that users see instead of a traceback."""

import os


def explained(error: OSError) -> str:
    reason = os.strerror(error.errno) if error.errno and error.filename else str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{reason}. Finished work is kept; fix this and run the same command again."


class InputError(Exception):
    """Something the user can fix. The message gives the place, the cause and the fix."""
