"""What the benchmarks share."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from isal import igzip


def renumbered(source: str, copies: int, folder: Path, spread_to: int = 0) -> list[str]:
    """The PMIDs count from 1, or are spread evenly up to `spread_to`."""
    folder.mkdir()
    parts = re.split(rb"(?<=<PMID Version=\"\d\">)(\d+)", igzip.open(source).read())
    numbers = {pmid: number for number, pmid in enumerate(dict.fromkeys(parts[1::2]), 1)}
    original, step = parts[1::2], max(1, spread_to // len(numbers))
    for copy in range(copies):
        parts[1::2] = [b"%d" % (copy * len(numbers) + step * numbers[pmid]) for pmid in original]
        (folder / f"{folder.name}-{copy:04}.xml.gz").write_bytes(igzip.compress(b"".join(parts)))
    return sorted(map(str, folder.iterdir()))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def peak_memory() -> Iterator[dict[str, float]]:
    """The most resident memory, in GB, of this process and of any of its Ray workers."""
    peaks, stop, driver = {"driver": 0.0, "worker": 0.0}, threading.Event(), psutil.Process()

    earlier = [child for child in driver.children(True) if child.name().startswith("ray::MapWorker")]
    psutil.wait_procs(earlier, timeout=30)  # a finished pool takes a moment to end

    def sample() -> None:
        while not stop.wait(0.5):
            with suppress(psutil.Error):
                workers = [child for child in driver.children(True) if child.name().startswith("ray::")]
                for role, process in [("driver", driver), *(("worker", worker) for worker in workers)]:
                    peaks[role] = max(peaks[role], process.memory_info().rss / 1e9)

    threading.Thread(target=sample, daemon=True).start()
    yield peaks
    stop.set()
