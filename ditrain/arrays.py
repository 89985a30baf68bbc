"""Array types, and index arithmetic for ragged data that is stored flat."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


def bounds_of(lengths: ArrayLike) -> Ints:
    """Where each run of these lengths starts when they are laid end to end, and the total."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(lengths: ArrayLike) -> Ints:
    """For each item of runs laid end to end, the number of its run."""
    counts = np.asarray(lengths, dtype=np.int64)
    return np.repeat(np.arange(len(counts)), counts)


def ranges(starts: Ints, ends: Ints) -> Ints:
    """The concatenation of `arange(start, end)` for each pair."""
    lengths = ends - starts
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def length_batches(lengths: Ints, budget: int, rows: Iterable[int] | None = None) -> Iterator[Ints]:
    """Groups rows of similar length, so that a padded batch has at most `budget` cells."""
    chosen = np.arange(len(lengths)) if rows is None else np.fromiter(rows, np.int64)
    order = chosen[np.argsort(-lengths[chosen], kind="stable")]
    while len(order):
        size = max(1, budget // max(1, int(lengths[order[0]])))
        yield order[:size]
        order = order[size:]


def cuts_of(bounds: Ints, size: int) -> list[int]:
    """The runs at which to cut flat data into parts of about this size, with the first and one past the last."""
    return list(np.unique(np.searchsorted(bounds, [*range(0, bounds[-1], size), bounds[-1]])).tolist())


def padded(starts: Ints, lengths: Ints) -> tuple[Ints, Mask]:
    """Indices of shape (longest, runs) into flat data, and which of them lie inside their run."""
    steps = np.arange(lengths.max(initial=0))[:, None]
    return starts + np.minimum(steps, lengths - 1), steps < lengths


def places_in(ordered: Ints, values: Ints) -> tuple[Ints, Mask]:
    """Where each value is in a sorted array, and whether it is there at all."""
    places = np.searchsorted(ordered, values).clip(max=len(ordered) - 1)
    return places, ordered[places] == values
