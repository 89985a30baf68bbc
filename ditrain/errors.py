"""The error that users see instead of a traceback."""

import errno
import os
import re


def is_full_disk(error: Exception) -> bool:
    """By its words: Ray passes on only those, and NumPy gives no error number."""
    return bool(re.search(rf"{os.strerror(errno.ENOSPC)}|\d+ requested and \d+ written", str(error)))


def explained(error: OSError) -> str:
    reason = os.strerror(error.errno) if error.errno and error.filename else str(error)
    reason = os.strerror(errno.ENOSPC) if is_full_disk(error) else reason
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{reason}. Finished work is kept; fix this and run the same command again."


class InputError(Exception):
    """Something the user can fix. The message gives the place, the cause and the fix."""
