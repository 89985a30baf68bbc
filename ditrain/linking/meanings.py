"""The names nearest in meaning to a mention: their codes in clusters, of which a search reads the few nearest."""

import math
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ditrain.arrays import Floats, Ints, bounds_of
from ditrain.linking.hits import pair_numbers, unpaired
from ditrain.linking.name_encoder import SCALE, Codes, NameEncoder

_PROBES, _ROUNDS, _SAMPLE = 6, 4, 24
_AT_ONCE = 8192


@dataclass(frozen=True)
class Meanings:
    encoder: NameEncoder
    centres: Codes
    bounds: Ints
    """Where each cluster starts in `codes`."""
    codes: Codes
    names: NDArray[np.int32]
    """The key of each code."""
    places: NDArray[np.int32]
    """The code of each key."""

    @classmethod
    def build(cls, encoder: NameEncoder, keys: pa.StringArray) -> "Meanings":
        """Keys come in the order of their hashes, so the first are a fair sample."""
        codes, count = encoder.codes(keys), math.isqrt(len(keys))
        centres, sample = codes[:count], codes[: _SAMPLE * count]
        for _ in range(_ROUNDS):
            sums = centres.astype(np.float32)
            np.add.at(sums, _clusters(sample, centres), sample)
            centres = (
                (SCALE * sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1)).clip(-127, 127).astype(np.int8)
            )
        clusters = _clusters(codes, centres)
        names = np.argsort(clusters, kind="stable").astype(np.int32)
        bounds = bounds_of(np.bincount(clusters, minlength=count))
        return cls(encoder, centres, bounds, codes[names], names, np.argsort(names).astype(np.int32))

    def nearest(self, asked: Codes, count: int) -> Ints:
        """Pairs of a query and one of the `count` keys nearest to it."""
        probed = unpaired(_largest(_products(asked, self.centres), _PROBES))[1]
        found = np.full((*probed.shape, count), np.iinfo(np.int64).min)
        order = np.argsort(probed.ravel(), kind="stable")
        clusters, firsts = np.unique(probed.ravel()[order], return_index=True)
        for cluster, (first, last) in zip(clusters, pairwise([*firsts, len(order)]), strict=True):
            (queries, probes), (start, end) = np.divmod(order[first:last], probed.shape[1]), self.bounds[cluster:][:2]
            best = _largest(_products(asked[queries], self.codes[start:end]), count) + start
            found[queries, probes, : best.shape[1]] = best
        products, places = unpaired(np.sort(found.reshape(len(asked), -1))[:, -count:])
        return pair_numbers(np.nonzero(products > 0)[0], self.names[places[products > 0]])

    def cosines(self, asked: Codes, queries: Ints, names: Ints) -> Floats:
        products = np.einsum("ij,ij->i", asked[queries], self.codes[self.places[names]], dtype=np.int32)
        return (products / SCALE**2).astype(np.float32)  # type: ignore[no-any-return]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for field in fields(self)[1:]:
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path, encoder: NameEncoder) -> "Meanings":
        return cls(encoder, *(np.asarray(np.load(folder / f"{field.name}.npy", "r")) for field in fields(cls)[1:]))


def _products(left: Codes, right: Codes) -> Floats:
    return left.astype(np.float32) @ right.astype(np.float32).T


def _clusters(codes: Codes, centres: Codes) -> Ints:
    parts = range(0, len(codes), _AT_ONCE)
    return np.concatenate([_products(codes[first : first + _AT_ONCE], centres).argmax(1) for first in parts])


def _largest(products: Floats, count: int) -> Ints:
    """Each row's largest, each with its column in the low bits, so that there are no ties."""
    marked = pair_numbers(products, np.arange(products.shape[1]))
    return np.partition(marked, -count)[:, -count:] if marked.shape[1] > count else marked
