"""Annotates shards with a trained model."""

from ditrain.corpus.shards import Shard


class AnnotateActor:
    def __init__(self, model: str, link_only: bool, teacher: bool, device: str) -> None:
        from ditrain.model import Model  # a driver that only names this class need not import torch

        loaded = Model.load(model, device, teacher)
        self._annotate = loaded.link_batch if link_only else loaded.annotate_batch

    def __call__(self, shard: Shard) -> None:
        shard.write(self._annotate)
