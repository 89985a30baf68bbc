"""Finds the concepts whose names are most like a mention, in a memory-mapped index of character 3-grams."""

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_matrix, vstack
from sparse_dot_topn import sp_matmul_topn

from ditrain.arrays import Floats, Ints, bounds_of, owners, ranges
from ditrain.artifacts import map_table, write_table
from ditrain.linking.endings import Endings
from ditrain.linking.hits import Hits, pair_numbers, unpaired
from ditrain.linking.meanings import Meanings
from ditrain.linking.sparse import lengths, ngram_counts, paired_products, unit_rows
from ditrain.text.ngrams import BITS

_LEAST_NGRAMS = 3
_TFIDF, _STRING = [3], [1, 2, 3, 4]
_AT_ONCE = 20_000


class _Uncopied(np.ndarray[Any, Any]):
    """sparse_dot_topn casts the index to the type that it has at each call, which would copy the whole of it."""

    def astype(self, dtype: DTypeLike) -> NDArray[Any]:  # type: ignore[override]
        return np.asarray(self, dtype)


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
    lengths: Floats
    """Of each key's two vectors: its weighted 3-grams, and its 1- to 4-grams."""
    budget: Ints
    """One number. A search follows a key's rarest 3-grams until it has met this many names, then rescores the best."""

    @cached_property
    def _postings(self) -> csr_matrix:
        columns = self.posting_values, self.posting_keys, self.posting_bounds
        postings = csr_matrix(columns, shape=(1 << BITS, len(self.keys)), copy=False)
        postings.indices, postings.indptr = postings.indices.view(_Uncopied), postings.indptr.view(_Uncopied)
        return postings

    @classmethod
    def build(cls, keys: Sequence[str], concepts: Ints, weights: Floats) -> "NameIndex":
        """The weights of a key that a concept has more than once add up."""
        coded = pa.array(keys, pa.string()).dictionary_encode()
        hashes = np.concatenate([_hashes(part.to_pylist()) for part in _parts(coded.dictionary)])
        order = np.argsort(hashes, kind="stable")
        distinct = coded.dictionary.take(order)
        senses, repeats = np.unique(pair_numbers(np.argsort(order)[coded.indices], concepts), return_inverse=True)
        counts = [ngram_counts(part, _TFIDF) for part in _parts(distinct)]
        frequency = sum(np.bincount(part.indices, minlength=1 << BITS) for part in counts)
        idf = (1 + np.log((1 + len(distinct)) / (1 + frequency))).astype(np.float32)
        postings = vstack([unit_rows(counts.pop(0), idf) for _ in range(len(counts))], "csr").T.tocsr()
        return cls(
            distinct,
            hashes[order],
            bounds_of(np.bincount(unpaired(senses)[0])),
            senses.astype(np.int32),
            np.bincount(repeats, weights).astype(np.float32),
            idf,
            postings.indptr.astype(np.int32, copy=False),
            postings.indices.astype(np.int32, copy=False),
            postings.data,
            _lengths(distinct, idf),
            np.array([max(2000, 24 * math.isqrt(len(distinct)))]),
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_table(folder / "keys.arrow", pa.table({"key": self.keys}))
        for field in fields(self)[1:]:
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> "NameIndex":
        keys = map_table(folder / "keys.arrow")["key"].chunk(0)
        # Copy-on-write, because the multiplication accepts only writable arrays. It never writes.
        arrays = {file.stem: np.asarray(np.load(file, mmap_mode="c")) for file in folder.glob("*.npy")}
        if "lengths" not in arrays:  # formats 1 and 2
            arrays |= {"lengths": _lengths(keys, arrays["idf"]), "budget": np.array([40_000])}
        return cls(keys, **arrays)

    def search(
        self, keys: Sequence[str], names: int, endings: Endings | None = None, meanings: Meanings | None = None
    ) -> Hits:
        """The concepts of about this many names for each key. Its equal and its variants are always among them."""
        numbers: dict[str, int] = {}
        repeats = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
        hits = self._search_distinct(list(numbers), names, endings, meanings)
        if len(numbers) == len(keys):
            return hits
        first, last = np.searchsorted(hits.queries, repeats), np.searchsorted(hits.queries, repeats, "right")
        return replace(hits[ranges(first, last)], queries=owners(last - first))

    def string_scores(self, keys: Sequence[str], hits: Hits) -> Floats:
        """The second paper's ScoreSTR: the cosine of 1- to 4-grams."""
        vectors = unit_rows(ngram_counts(pa.array(keys, pa.string()), _STRING))
        products = paired_products(vectors, hits.queries, self.keys.take(hits.names), _STRING)
        products /= self.lengths[hits.names, 1]
        return products

    def senses(self, names: Ints) -> tuple[Ints, Ints]:
        """The entries of these keys in `concepts` and `weights`, and which of the keys each is of."""
        first, last = self.sense_bounds[names], self.sense_bounds[names + 1]
        return ranges(first, last), owners(last - first)

    def spelt(self, keys: list[str], endings: Endings | None) -> tuple[Ints, Floats]:
        """The pairs of a query and a name that is one of its variants, and their weights; 0 for the query itself."""
        queries, texts, weights = (endings or Endings({})).forms(keys)
        hashes = _hashes(texts)
        order = np.argsort(hashes)  # a search in order stays in the cache
        first, last = (np.searchsorted(self.hashes, hashes[order], side) for side in ("left", "right"))
        asked, found = np.repeat(order, last - first), ranges(first, last)
        same = np.array(
            [texts[n] == key for n, key in zip(asked, self.keys.take(found).to_pylist(), strict=True)], bool
        )
        return pair_numbers(queries[asked], found)[same], weights[asked][same]

    def _search_distinct(self, keys: list[str], names: int, endings: Endings | None, meanings: Meanings | None) -> Hits:
        texts = pa.array(keys, pa.string())
        vectors = unit_rows(ngram_counts(texts, _TFIDF), self.idf)
        near = sp_matmul_topn(self._rarest(vectors), self._postings, names)
        spelt, weights = self.spelt(keys, endings)
        asked = meanings.encoder.codes(texts) if meanings else np.zeros(0, np.int8)
        similar = [meanings.nearest(asked, max(1, names // 4))] if meanings else []
        pairs = np.sort(np.concatenate([pair_numbers(owners(np.diff(near.indptr)), near.indices), spelt, *similar]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        exact, ending = np.zeros(len(pairs), bool), np.zeros(len(pairs), np.float32)
        exact[np.searchsorted(pairs, spelt[weights == 0])] = True
        np.maximum.at(ending, np.searchsorted(pairs, spelt), weights)
        queries, found = unpaired(pairs)
        vectors.data *= self.idf[vectors.indices]
        tfidf = paired_products(vectors, queries, self.keys.take(found), _TFIDF) / self.lengths[found, 0]
        meaning = meanings.cosines(asked, queries, found) if meanings else np.zeros_like(tfidf)
        senses, pair = self.senses(found)
        concepts, weights = self.concepts[senses].astype(np.int64), self.weights[senses]
        return Hits(
            queries[pair], concepts, found[pair], tfidf[pair], meaning[pair], exact[pair], ending[pair], weights
        )

    def _rarest(self, vectors: csr_matrix) -> csr_matrix:
        rows = owners(np.diff(vectors.indptr))
        frequency = self.posting_bounds[vectors.indices + 1] - self.posting_bounds[vectors.indices]
        order = np.argsort(pair_numbers(rows, frequency), kind="stable")
        met, known = bounds_of(frequency[order]), bounds_of(frequency[order] > 0)
        first = vectors.indptr[rows]
        surplus = (met[1:] - met[first] > self.budget) & (known[1:] - known[first] > _LEAST_NGRAMS)
        pruned = vectors.copy()
        pruned.data[order[surplus]] = 0
        pruned.eliminate_zeros()
        return pruned


def _parts(keys: pa.StringArray) -> Iterator[pa.StringArray]:
    return (keys[first : first + _AT_ONCE] for first in range(0, len(keys), _AT_ONCE))


def _hashes(keys: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(zlib.crc32, map(str.encode, keys)), np.uint32, len(keys))


def _lengths(keys: pa.StringArray, idf: Floats) -> Floats:
    parts = ([lengths(ngram_counts(part, _TFIDF), idf), lengths(ngram_counts(part, _STRING))] for part in _parts(keys))
    return np.concatenate([np.stack(part, 1) for part in parts])
