"""Fills the cache of frozen features."""

import numpy as np
import torch

from ditrain import storage
from ditrain.devices import choose_device, in_halves
from ditrain.embeddings.stack import Stack
from ditrain.tagging.examples import Examples, cache_file
from ditrain.tagging.features import write_features


class FeatureActor:
    def __init__(self, examples: str, embeddings: str, cache: str, device: str) -> None:
        self._shards = Examples.load(storage.local(examples)).shards
        self._embeddings = Stack.load(storage.local(embeddings), choose_device(device))
        self._cache = cache

    def __call__(self, number: int) -> None:
        shard = self._shards[number]
        parts = in_halves(lambda rows: self._embeddings(shard.sentences(np.array(rows))).cpu(), range(len(shard.table)))
        write_features(torch.cat(parts), cache_file(self._cache, shard))
