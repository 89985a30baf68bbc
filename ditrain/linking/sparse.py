"""Keys as sparse vectors of their n-grams."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from ditrain.arrays import Floats, Ints, owners
from ditrain.text.ngrams import BITS, NO_NGRAM, ngrams

_QUERIES = 128


def ngram_counts(keys: pa.StringArray, sizes: Sequence[int]) -> csr_matrix:
    hashes, bounds = ngrams(keys, sizes)
    columns, rows = hashes.ravel(), bounds * len(sizes)
    real = columns != NO_NGRAM
    counts = csr_matrix((real.astype(np.float32), columns * real, rows), shape=(len(keys), 1 << BITS))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def lengths(counts: csr_matrix, weights: Floats | None = None) -> Floats:
    """Of each row, after weighting each column. Never zero."""
    values = counts.data if weights is None else counts.data * weights[counts.indices]
    squares = np.bincount(owners(np.diff(counts.indptr)), values**2, counts.shape[0])
    return np.sqrt(squares).clip(1).astype(np.float32)


def unit_rows(counts: csr_matrix, weights: Floats | None = None) -> csr_matrix:
    """Rows of length one, after weighting each column. Works in place."""
    if weights is not None:
        counts.data *= weights[counts.indices]
    counts.data /= np.repeat(lengths(counts), np.diff(counts.indptr))
    return counts


def paired_products(vectors: csr_matrix, rows: Ints, keys: pa.StringArray, sizes: Sequence[int]) -> Floats:
    """For each key, its n-gram counts times its row of `vectors`. `rows` is sorted.

    A few rows at a time are made dense over the columns that they use, so each n-gram of a key is one lookup.
    """
    products, places = np.zeros(len(rows), np.float32), np.zeros(NO_NGRAM + 1, np.int32)
    for first in range(0, vectors.shape[0], _QUERIES):
        start, end = np.searchsorted(rows, [first, first + _QUERIES])
        if start == end:
            continue
        part = vectors[first : first + _QUERIES]
        used = np.unique(part.indices)
        places[used] = 1 + np.arange(len(used))
        dense = np.zeros((part.shape[0], 1 + len(used)), np.float32)
        dense[owners(np.diff(part.indptr)), places[part.indices]] = part.data
        hashes, bounds = ngrams(keys[start:end], sizes)
        origins = np.repeat((rows[start:end] - first) * dense.shape[1], np.diff(bounds))
        products[start:end] = np.add.reduceat(sum(dense.take(places.take(h) + origins) for h in hashes.T), bounds[:-1])
        places[used] = 0
    return products
