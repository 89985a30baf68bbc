"""Hashed character n-grams of keys."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ditrain.arrays import Ints, bounds_of

BITS = 20
NO_NGRAM = 1 << BITS
_MAX_KEY = 300


def ngrams(keys: pa.StringArray, sizes: Sequence[int]) -> tuple[NDArray[np.int32], Ints]:
    """By byte and size, the hash of the n-gram that starts there, or one past all hashes; and where each key starts.

    A space on each side of a key marks its first and last letters.
    """
    spaced = pc.binary_join_element_wise(" ", pc.utf8_slice_codeunits(keys, 0, _MAX_KEY), " ", "")
    bounds = bounds_of(pc.binary_length(spaced))
    data = memoryview(spaced.buffers()[2])[: bounds[-1]].tobytes() + bytes(4)
    windows = np.ndarray(bounds[-1], "<u4", data, strides=1).copy()
    hashes = np.empty((len(sizes), len(windows)), np.uint32)
    for row, size in zip(hashes, sizes, strict=True):
        np.bitwise_and(windows, (1 << 8 * size) - 1, out=row)
        row *= 2654435761
        row >>= 32 - BITS
        for step in range(1, size):
            row[np.maximum(bounds[1:] - step, bounds[:-1])] = NO_NGRAM
    return hashes.view(np.int32).T, bounds
