"""Which files a user's paths stand for, and whether one has changed."""

import glob
import hashlib
import re
from collections.abc import Iterable, Iterator

from ditrain import storage
from ditrain.errors import InputError

OUTPUT_MARK = "_ditrain"
NLM_NAME = r"pubmed\d\dn\d{4}\.xml\.gz"
_HASHED_BYTES, _TAIL_BYTES = 8 << 20, 4096
_FROM_NLM = re.compile(f"/{NLM_NAME}$")


def expand(paths: Iterable[str]) -> list[str]:
    """The files that paths, folders and wildcards stand for: in the order given, sorted within each."""
    files: list[str] = []
    for path in paths:
        named = [path] if storage.exists(path) else sorted(glob.glob(path))
        found = [file for each in named for file in (_walk(each) if storage.is_folder(each) else [each])]
        if not found:
            problem = "holds no input files" if storage.exists(path) else "does not exist"
            raise InputError(f"{path} {problem}. Check the path.")
        files += found
    return list(dict.fromkeys(files))


def _walk(folder: str) -> Iterator[str]:
    for name, is_folder in storage.children(folder).items():
        path = f"{folder}/{name}"
        # A mirror of Medline keeps checksums, statistics and a README beside the data.
        if name.lower().startswith((".", "_", "~$", "readme")) or name.endswith((".md5", "_stats.html")):
            continue
        if not is_folder:
            yield path
        elif OUTPUT_MARK not in {child.partition(".")[0] for child in storage.children(path)}:  # output is not input
            yield from _walk(path)


def fingerprint(path: str) -> str:
    """Changes when the file does. Large files go by size and time, as hashing them all would take minutes."""
    entry = storage.info(path)
    if _FROM_NLM.search(path):  # one gzip stream, which ends in its checksum, so a copy of Medline is still the same
        with storage.open_input(path) as file:
            file.seek(max(0, entry.size - _TAIL_BYTES))
            return f"{entry.size}:{hashlib.sha256(file.read()).hexdigest()}"
    if entry.size > _HASHED_BYTES:
        return f"{entry.size}:{entry.mtime_ns}"
    return hashlib.sha256(storage.read_bytes(path)).hexdigest()
