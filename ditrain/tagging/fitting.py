"""Trains a tagger on a training set, or on all of it but one fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ditrain import storage
from ditrain.arrays import Mask, length_batches
from ditrain.errors import InputError
from ditrain.optimising import matrices_of
from ditrain.settings.tagging import TrainSettings
from ditrain.tagging.examples import TrainingSet
from ditrain.tagging.features import FeaturedExamples
from ditrain.tagging.network import Network
from ditrain.training import Batch, Trainer


class Fitted(NamedTuple):
    network: Network
    epoch_seconds: float


def fit_network(data: FeaturedExamples, chosen: Sequence[Mask], settings: TrainSettings, trainer: Trainer) -> Fitted:
    """`chosen` says for each shard which of its sentences to train on."""
    batches = [
        (number, rows)
        for number, (shard, mask) in enumerate(zip(data.shards, chosen, strict=True))
        for rows in length_batches(np.diff(shard.bounds), settings.batch_tokens, np.flatnonzero(mask))
    ]
    if not batches:
        raise InputError("No sentences are left to train on. Add documents, or set denoise=null.")
    torch.manual_seed(settings.seed)
    if settings.start_from:
        network = Network.load(storage.local(settings.start_from) / "tagger").continued(data.types, settings.dropout)
    else:
        sample = torch.cat([data.batch(*batch)[0] for batch in batches[:: len(batches) // 16 + 1]])
        network = Network(data.types, sample.shape[1], settings.hidden, settings.method, settings.dropout)
        network.standardise(sample)

    def loss_of(batch: Batch) -> Tensor:
        number, rows = batches[batch.pick(len(batches), settings.seed)]
        features, lengths, tokens = data.batch(number, batch.share(rows))
        return network.loss(features, lengths, data.shards[number].labels[tokens])

    total = max(round(settings.epochs * len(batches)), settings.min_batches)
    rate, matrices = settings.learning_rate, matrices_of(network.project, network.left_to_right, network.right_to_left)
    each = trainer.fit(network, loss_of, total, learning_rate=rate, seed=settings.seed, matrices=matrices)
    return Fitted(network, each * len(batches))


def train_tagger(source: TrainingSet, settings: TrainSettings, trainer: Trainer) -> dict[str, float]:
    data = FeaturedExamples(source, trainer.device)
    network, seconds = fit_network(data, [shard.kept for shard in data.shards], settings, trainer)
    if trainer.rank == 0:
        with storage.new_files(f"{trainer.folder}/tagger") as draft:
            network.save(draft)
    return {"types": len(data.types), "seconds an epoch": round(seconds, 1)}
