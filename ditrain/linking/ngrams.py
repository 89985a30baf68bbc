"""Character n-grams of keys, as rows of a sparse matrix."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from ditrain.arrays import Floats, Ints, bounds_of, owners, ranges

BITS = 20
_MAX_KEY = 300


def ngram_counts(keys: Sequence[str], sizes: Sequence[int]) -> csr_matrix:
    """Hashed counts. A space on each side of a key marks its first and last letters."""
    encoded = [f" {key[:_MAX_KEY]} ".encode() for key in keys]
    bounds = bounds_of([len(key) for key in encoded])
    data = np.frombuffer(b"".join(encoded), np.uint8).astype(np.uint32)
    rows, columns = [], []
    for size in sizes:
        counts = np.maximum(np.diff(bounds) - size + 1, 0)
        places = ranges(bounds[:-1], bounds[:-1] + counts)
        packed = sum((data[places + step] << np.uint32(8 * step) for step in range(1, size)), data[places])
        rows.append(owners(counts))
        columns.append(packed * np.uint32(2654435761) >> np.uint32(32 - BITS))
    cells = np.concatenate(rows), np.concatenate(columns)
    return csr_matrix((np.ones(len(cells[0]), np.float32), cells), shape=(len(keys), 1 << BITS))


def unit_rows(counts: csr_matrix, weights: Floats | None = None) -> csr_matrix:
    """Rows of length one, after weighting each column. Works in place."""
    if weights is not None:
        counts.data *= weights[counts.indices]
    rows = owners(np.diff(counts.indptr))
    counts.data /= np.sqrt(np.bincount(rows, counts.data**2))[rows].astype(np.float32)
    return counts


def paired_cosines(left: csr_matrix, right: csr_matrix, left_rows: Ints, right_rows: Ints) -> Floats:
    return np.asarray(left[left_rows].multiply(right[right_rows]).sum(1), np.float32).ravel()
