"""Opening a user's file, compressed or not, so that damage is reported with its name."""

import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from isal.igzip_lib import IsalError
from xopen import xopen

from ditrain import storage
from ditrain.errors import InputError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError


def plain_name(path: str) -> str:
    """The file's name without its compression suffix."""
    return re.sub(r"\.(gz|bz2|xz|zst)$", "", path.rpartition("/")[2], flags=re.IGNORECASE)


def compression(path: str) -> str | None:
    return None if path.endswith(plain_name(path)) else path.rpartition(".")[2].lower()


def suffix(path: str) -> str:
    name, _, ending = plain_name(path).lower().rpartition(".")
    return ending if name else ""


@contextmanager
def open_bytes(path: str) -> Iterator[BinaryIO]:
    try:
        with io.BufferedReader(storage.open_input(path)) as raw, xopen(raw, "rb", threads=0) as stream:  # type: ignore[type-var]
            yield stream
    except EOFError:
        raise InputError(f"{path} is cut off: its compressed data ends early. Download it again.") from None
    except (OSError, zlib.error, IsalError, lzma.LZMAError, ZstdError) as error:
        raise InputError(f"{path} cannot be read ({error}). Check the file, or download it again.") from None
    except UnicodeDecodeError as error:
        raise not_utf8(path, error) from None


def not_utf8(path: str, error: UnicodeDecodeError) -> InputError:
    near = error.object[max(0, error.start - 30) : error.end + 10]
    return InputError(f"{path} is not UTF-8 text, near {near!r}. Save it as UTF-8.")


@contextmanager
def open_text(path: str, newline: str | None = None) -> Iterator[TextIO]:
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig", newline=newline)


def numbered_lines(path: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their line ends."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if not line.isspace():
                yield number, line.removesuffix("\n")


def is_json(path: str, start: str) -> bool:
    return suffix(path) in ("jsonl", "ndjson", "json") or bool(re.match(r'\{\s*"', start))


def head(path: str) -> str:
    """Enough of the start to tell the format by."""
    with open_bytes(path) as stream:
        return stream.read(1 << 16).decode("utf-8-sig", "replace").lstrip()
