"""Finds the concepts whose names are most like a mention, in a memory-mapped index of character 3-grams."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from sparse_dot_topn import sp_matmul_topn

from ditrain.arrays import Floats, Ints, Mask, bounds_of, owners, ranges
from ditrain.artifacts import map_table, write_table
from ditrain.linking.endings import Endings
from ditrain.linking.ngrams import BITS, ngram_counts, paired_cosines, unit_rows
from ditrain.memory import collector_paused

_POSTINGS = 40_000
"""A search follows a key's rarest 3-grams until it has met this many names, then rescores the best exactly."""
_LEAST_NGRAMS = 3


@dataclass(frozen=True)
class Hits:
    """One entry for each name found for a query, and each concept that has the name."""

    queries: Ints
    concepts: Ints
    tfidf: Floats
    """The cosine of weighted 3-grams."""
    string: Floats
    """The paper's ScoreSTR: the cosine of 1- to 4-grams."""
    exact: Mask
    ending: Floats
    """Above 0 where the query is this name with another ending."""
    weight: Floats
    """What the index was told about this name of this concept."""

    def __getitem__(self, rows: Ints | Mask) -> "Hits":
        return Hits(*(column[rows] for column in vars(self).values()))

    def best_for_each_concept(self) -> "Hits":
        """By query, then most alike first. A tie goes to the greater weight, then the earlier concept."""
        ranked = self[np.lexsort((self.concepts, -self.weight, -self.tfidf, -self.ending, ~self.exact, self.queries))]
        return ranked[np.sort(np.unique(pair_numbers(ranked.queries, ranked.concepts), return_index=True)[1])]

    def ranks(self) -> Ints:
        """The place of each hit among those of its query, which must be together."""
        return np.arange(len(self.queries)) - np.searchsorted(self.queries, self.queries)


def pair_numbers(queries: Ints, concepts: Ints) -> Ints:
    return (queries.astype(np.int64) << 32) + concepts


@dataclass(frozen=True)
class NameIndex:
    keys: pa.StringArray
    """The distinct keys, in the order of their hashes."""
    hashes: NDArray[np.uint32]
    sense_bounds: Ints
    """Where each key's entries in `concepts` and `weights` start."""
    concepts: NDArray[np.int32]
    weights: Floats
    idf: Floats
    posting_bounds: NDArray[np.int32]
    """Where each 3-gram's entries in `posting_keys` and `posting_values` start."""
    posting_keys: NDArray[np.int32]
    posting_values: Floats

    @cached_property
    def _postings(self) -> csr_matrix:
        columns = self.posting_values, self.posting_keys, self.posting_bounds
        return csr_matrix(columns, shape=(1 << BITS, len(self.keys)), copy=False)

    @classmethod
    @collector_paused()
    def build(cls, keys: Sequence[str], concepts: Ints, weights: Floats) -> "NameIndex":
        """The weights of a key that a concept has more than once add up."""
        senses: Counter[tuple[int, str, int]] = Counter()
        for key, concept, weight in zip(keys, concepts.tolist(), weights.tolist(), strict=True):
            senses[_hash(key), key, concept] += weight
        ordered = sorted(senses)
        counts = Counter(key for _, key, _ in ordered)
        distinct = list(counts)
        matrix = vstack([ngram_counts(distinct[n : n + 50_000], [3]) for n in range(0, len(distinct), 50_000)])
        frequency = np.bincount(matrix.indices, minlength=1 << BITS)
        idf = (1 + np.log((1 + len(distinct)) / (1 + frequency))).astype(np.float32)
        postings = unit_rows(matrix, idf).T.tocsr()
        return cls(
            pa.array(distinct, pa.string()),
            np.array(list(map(_hash, distinct)), np.uint32),
            bounds_of(list(counts.values())),
            np.array([concept for _, _, concept in ordered], np.int32),
            np.array([senses[sense] for sense in ordered], np.float32),
            idf,
            postings.indptr.astype(np.int32),
            postings.indices.astype(np.int32),
            postings.data,
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_table(folder / "keys.arrow", pa.table({"key": self.keys}))
        for field in fields(self)[1:]:
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> "NameIndex":
        # Copy-on-write, because the multiplication accepts only writable arrays. It never writes.
        arrays = (np.load(folder / f"{field.name}.npy", mmap_mode="c") for field in fields(cls)[1:])
        return cls(map_table(folder / "keys.arrow")["key"].chunk(0), *arrays)

    def search(self, keys: Sequence[str], names: int, endings: Endings | None = None) -> Hits:
        """The concepts of about this many names for each key. Its equal and its variants are always among them."""
        numbers: dict[str, int] = {}
        repeats = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
        hits = self._search_distinct(list(numbers), names, endings or Endings({}))
        first, last = np.searchsorted(hits.queries, repeats), np.searchsorted(hits.queries, repeats, "right")
        return replace(hits[ranges(first, last)], queries=owners(last - first))

    def _search_distinct(self, keys: list[str], names: int, endings: Endings) -> Hits:
        vectors = unit_rows(ngram_counts(keys, [3]), self.idf)
        near = sp_matmul_topn(self._rarest(vectors), self._postings, names)
        spelt, weights = self.spelt(keys, endings)
        pairs = np.union1d(pair_numbers(owners(np.diff(near.indptr)), near.indices), spelt)
        exact, ending = np.isin(pairs, spelt[weights == 0]), np.zeros(len(pairs), np.float32)
        np.maximum.at(ending, np.searchsorted(pairs, spelt), weights)
        queries, found = np.divmod(pairs, 1 << 32)
        distinct, rows = np.unique(found, return_inverse=True)
        texts = self.keys.take(distinct).to_pylist()
        tfidf = paired_cosines(vectors, unit_rows(ngram_counts(texts, [3]), self.idf), queries, rows)
        left, right = (unit_rows(ngram_counts(side, [1, 2, 3, 4])) for side in (keys, texts))
        string = paired_cosines(left, right, queries, rows)
        first, last = self.sense_bounds[found], self.sense_bounds[found + 1]
        senses, pair = ranges(first, last), owners(last - first)
        concepts = self.concepts[senses].astype(np.int64)
        return Hits(queries[pair], concepts, tfidf[pair], string[pair], exact[pair], ending[pair], self.weights[senses])

    def spelt(self, keys: list[str], endings: Endings) -> tuple[Ints, Floats]:
        """The pairs of a query and a name that is one of its variants, and their weights; 0 for the query itself."""
        forms = [(query, *form) for query, key in enumerate(keys) for form in [(key, 0), *endings.variants(key)]]
        queries, texts, weights = (
            np.array(column, kind)
            for column, kind in zip(zip(*forms, strict=True), (np.int64, object, np.float32), strict=True)
        )
        hashes = np.fromiter(map(_hash, texts), np.uint32)
        first, last = np.searchsorted(self.hashes, hashes), np.searchsorted(self.hashes, hashes, "right")
        asked, found = owners(last - first), ranges(first, last)
        same = texts[asked] == self.keys.take(found).to_numpy(zero_copy_only=False)
        return pair_numbers(queries[asked], found)[same], weights[asked][same]

    def _rarest(self, vectors: csr_matrix) -> csr_matrix:
        rows = owners(np.diff(vectors.indptr))
        frequency = self.posting_bounds[vectors.indices + 1] - self.posting_bounds[vectors.indices]
        order = np.lexsort((frequency, rows))
        met, known = bounds_of(frequency[order]), bounds_of(frequency[order] > 0)
        first = vectors.indptr[rows]
        surplus = (met[1:] - met[first] > _POSTINGS) & (known[1:] - known[first] > _LEAST_NGRAMS)
        pruned = vectors.copy()
        pruned.data[order[surplus]] = 0
        pruned.eliminate_zeros()
        return pruned


def _hash(key: str) -> int:
    return zlib.crc32(key.encode())
