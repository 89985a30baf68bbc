"""The frozen features of training sentences: read from a cache that all folds and epochs share, or computed."""

from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ditrain import storage
from ditrain.arrays import Ints, ranges
from ditrain.artifacts import write_array
from ditrain.embeddings.stack import Stack
from ditrain.tagging.examples import Examples, TrainingSet, cache_file


def write_features(features: Tensor, path: str) -> None:
    write_array(path, features.cpu().view(torch.int16).numpy())  # NumPy has no bfloat16


class FeaturedExamples:
    def __init__(self, source: TrainingSet, device: torch.device) -> None:
        examples = Examples.load(storage.local(source.examples))
        self.types, self.shards = examples.types, examples.shards
        self._source, self._device = source, device
        self._cache: Path | None = storage.local(source.cache) if source.cache else None

    @cached_property
    def _embeddings(self) -> Stack:
        return Stack.load(storage.local(self._source.embeddings), self._device)

    def batch(self, number: int, rows: Ints) -> tuple[Tensor, Ints, Ints]:
        """The features, sentence lengths and token numbers of some sentences of one shard."""
        shard = self.shards[number]
        starts, ends = shard.bounds[rows].astype(np.int64), shard.bounds[rows + 1].astype(np.int64)
        tokens = ranges(starts, ends)
        if self._cache is None:
            return self._embeddings(shard.sentences(rows)), ends - starts, tokens
        # Mapped anew for each batch, so that the pages read do not pile up in this process.
        stored = np.load(cache_file(str(self._cache), shard), mmap_mode="r")
        return torch.from_numpy(stored[tokens]).view(torch.bfloat16), ends - starts, tokens
