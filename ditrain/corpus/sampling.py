"""A bounded, repeatable sample of a corpus of any size, to train on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ditrain import storage
from ditrain.arrays import Ints
from ditrain.corpus.shards import Shard
from ditrain.documents import Document
from ditrain.formats import parquet

_DRAWN_FROM = 1_000_000
"""Of a much larger corpus, only parts of each file are read, with about this many documents between them."""


@dataclass(frozen=True)
class Corpus:
    shards: Sequence[Shard]
    held_out: frozenset[str]
    """The ids of documents that are there to be scored, and so must not be trained on."""

    def sample(self, documents: int) -> Iterator[Document]:
        """At most this many distinct documents. Each file gives as many as any other, or all that it has."""
        sizes = np.array(storage.each(len, self.shards))
        sparseness = sizes.sum() // max(_DRAWN_FROM, 4 * documents)
        seen: set[tuple[str, int]] = set()  # by text too: two files may each number their documents from 1
        for shard, size, quota in zip(self.shards, sizes, _quotas(sizes, documents), strict=True):
            stride = max(1, min(sparseness, size // (4 * max(quota, 1))))
            for document in parquet.read_spread(shard.path, quota, stride):
                identity = document.id, hash(document.title or document.text)
                if document.id not in self.held_out and identity not in seen:
                    seen.add(identity)
                    yield document


def _quotas(sizes: Ints, total: int) -> Ints:
    quotas = np.zeros_like(sizes)
    for done, row in enumerate(np.argsort(sizes, kind="stable")):
        quotas[row] = min(sizes[row], total // (len(sizes) - done))
        total -= quotas[row]
    return quotas
