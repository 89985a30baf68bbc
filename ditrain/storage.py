"""Files on a local disk, `s3://` or `gs://`, behind one set of functions."""

import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from pyarrow import fs

T = TypeVar("T")
R = TypeVar("R")
MANIFEST = "_manifest.json"
"""The last file that a stage writes."""
UNFINISHED = ".unfinished"
"""In a folder that `fetch` has not filled yet."""


def is_remote(path: str) -> bool:
    return path.startswith(("s3://", "gs://"))


def absolute(path: str | os.PathLike[str], base: str = "") -> str:
    name = os.fspath(path)
    if is_remote(name):
        return name.rstrip("/")
    if is_remote(base) and not os.path.isabs(name):
        return f"{base}/{name}"
    return os.path.abspath(os.path.join(base, os.path.expanduser(name)))


def resolve(path: str) -> tuple[fs.FileSystem, str]:
    if not is_remote(path):
        return fs.LocalFileSystem(), os.path.abspath(path)
    scheme, _, inner = path.partition("://")
    return _bucket(f"{scheme}://{inner.partition('/')[0]}"), inner


@cache
def _bucket(address: str) -> fs.FileSystem:
    return fs.FileSystem.from_uri(address)[0]


def info(path: str) -> fs.FileInfo:
    system, inner = resolve(path)
    return system.get_file_info(inner)


def exists(path: str) -> bool:
    return bool(info(path).type != fs.FileType.NotFound)


def is_folder(path: str) -> bool:
    return bool(info(path).type == fs.FileType.Directory)


def children(folder: str) -> dict[str, bool]:
    """The names in a folder, sorted, and whether each is a folder; none if it is missing."""
    system, inner = resolve(folder)
    entries = system.get_file_info(fs.FileSelector(inner, allow_not_found=True))
    return dict(sorted((entry.base_name, entry.type == fs.FileType.Directory) for entry in entries))


def each(ask: Callable[[T], R], files: Iterable[T]) -> list[R]:
    """Asks something small about many files at once, as a bucket is slow to answer for each."""
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(ask, files))


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def open_input(path: str) -> BinaryIO:
    system, inner = resolve(path)
    return cast(BinaryIO, system.open_input_file(inner))


def read_bytes(path: str) -> bytes:
    with open_input(path) as file:
        return file.read()


def read_json(path: str) -> Any:
    return json.loads(read_bytes(path))


def write_json(path: str, value: object) -> None:
    with new_file(path) as draft:
        draft.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


@contextmanager
def new_file(path: str) -> Iterator[Path]:
    """Yields a local file to write, which appears at `path` whole or not at all."""
    parent = Path(tempfile.gettempdir()) if is_remote(path) else Path(path).parent
    parent.mkdir(parents=True, exist_ok=True)
    draft = parent / f".{uuid.uuid4().hex}.draft"
    try:
        yield draft
        if is_remote(path):
            system, inner = resolve(path)
            fs.copy_files(str(draft), inner, destination_filesystem=system)
        else:
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_files(folder: str) -> Iterator[Path]:
    """Yields a local folder to fill, whose files then move into `folder`."""
    parent = None if is_remote(folder) else Path(folder)
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".draft", dir=parent) as draft:
        yield Path(draft)
        for file in sorted(path for path in Path(draft).rglob("*") if path.is_file()):
            with new_file(f"{folder}/{file.relative_to(draft).as_posix()}") as target:
                shutil.move(file, target)


def copy_folder(source: Path, target: Path) -> None:
    """Hard links where the disk has them: a model's files never change, and can be gigabytes."""

    def link(file: str, copy: str) -> None:
        try:
            os.link(file, copy)
        except OSError:
            shutil.copy(file, copy)

    shutil.copytree(source, target, copy_function=link, ignore=shutil.ignore_patterns(MANIFEST, ".*"))


def local(folder: str) -> Path:
    """A folder on this machine's disk. A remote one is downloaded once for all workers on the node."""
    if not is_remote(folder):
        return Path(folder)
    system, inner = resolve(folder)
    entries = system.get_file_info(fs.FileSelector(inner, recursive=True))
    state = sorted((entry.path, entry.size, entry.mtime_ns) for entry in entries if entry.is_file)
    copy = cache_folder() / digest(folder, state)
    with cached(copy) as draft:
        for path, _, _ in state if draft else []:
            with new_file(f"{draft}{path.removeprefix(inner)}") as target:
                fs.copy_files(path, str(target), source_filesystem=system)
    return copy


def cache_folder() -> Path:
    return Path(os.environ.get("DITRAIN_CACHE") or Path.home() / ".cache" / "ditrain")


def data_folder() -> str:
    """Where `fetch` puts what it downloads."""
    return absolute(os.environ.get("DITRAIN_DATA") or Path.home() / ".local" / "share" / "ditrain")


@contextmanager
def cached(folder: Path) -> Iterator[Path | None]:
    """Yields a draft to fill and become `folder`, or None when some process has already made it."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            yield None
            return
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        yield draft
        draft.rename(folder)


def move(path: str, target: str) -> None:
    system, inner = resolve(path)
    system.create_dir(resolve(target)[1].rpartition("/")[0])
    system.move(inner, resolve(target)[1])


def remove(path: str) -> None:
    system, inner = resolve(path)
    with suppress(FileNotFoundError):
        (system.delete_dir if is_folder(path) else system.delete_file)(inner)


def remove_drafts(folder: str) -> None:
    """Clears what a killed writer left half done."""
    for name in children(folder):
        if name.startswith(".") and name.endswith(".draft"):
            remove(f"{folder}/{name}")
