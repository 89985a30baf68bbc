"""One writer for each folder: by the system's lock on a disk, and by a lease in a bucket, which has no locks."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ditrain import storage
from ditrain.errors import InputError

RENEW_SECONDS = 5.0
_LAPSES_AFTER = 6  # renewals


def locked(folder: str, name: str = ".lock") -> AbstractContextManager[None]:
    return _leased(folder, name) if storage.is_remote(folder) else _held(folder, name)


def _taken(folder: str) -> InputError:
    return InputError(f"Another ditrain is writing to {folder}. Wait for it, or give another --out.")


@contextmanager
def _held(folder: str, name: str) -> Iterator[None]:
    Path(folder).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(f"{folder}/{name}").acquire(timeout=0)
    except Timeout:
        raise _taken(folder) from None
    with lock:
        yield


@contextmanager
def _leased(folder: str, name: str) -> Iterator[None]:
    """Each writer puts down a file of its own and then looks for others, so of two, at least one sees the other.

    A file that does not change for half a minute is a dead writer's. No clocks are compared.
    """
    mine, stop = f"{folder}/{name}-{uuid.uuid4().hex}", threading.Event()

    def renew() -> None:
        while not stop.wait(RENEW_SECONDS):
            with suppress(OSError):
                storage.write_json(mine, uuid.uuid4().hex)

    def others() -> dict[str, bytes]:
        found = {}
        for path in (f"{folder}/{child}" for child in storage.children(folder) if child.startswith(f"{name}-")):
            with suppress(OSError):  # given up meanwhile
                found[path] = storage.read_bytes(path)
        return {path: state for path, state in found.items() if path != mine}

    storage.write_json(mine, "")
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        seen = others()
        for _ in range(_LAPSES_AFTER if seen else 0):
            time.sleep(RENEW_SECONDS)
            if others().items() - seen.items():
                raise _taken(folder)
        for path in seen:
            storage.remove(path)
        yield
    finally:
        stop.set()
        renewer.join()
        storage.remove(mine)
