"""A fold's tagger: it trains, and writes the labels that it predicts for each shard."""

import numpy as np

from ditrain.arrays import Mask
from ditrain.artifacts import write_array
from ditrain.settings.tagging import TrainSettings
from ditrain.tagging.examples import TrainingSet
from ditrain.tagging.features import FeaturedExamples
from ditrain.tagging.fitting import fit_network
from ditrain.training import Trainer


def predict_fold(
    source: TrainingSet, fold: int, folds: int, settings: TrainSettings, trainer: Trainer
) -> dict[str, int]:
    """Trains on the documents of the other folds, and predicts this one's."""
    data = FeaturedExamples(source, trainer.device)
    held_out = [shard.folds(folds) == fold for shard in data.shards]
    chosen = [shard.kept & ~mask for shard, mask in zip(data.shards, held_out, strict=True)]
    return _predict(data, chosen, held_out, settings, trainer)


def predict_all(source: TrainingSet, settings: TrainSettings, trainer: Trainer) -> dict[str, int]:
    data = FeaturedExamples(source, trainer.device)
    kept = [shard.kept for shard in data.shards]
    return _predict(data, kept, kept, settings, trainer)


def _predict(
    data: FeaturedExamples, chosen: list[Mask], asked: list[Mask], settings: TrainSettings, trainer: Trainer
) -> dict[str, int]:
    network = fit_network(data, chosen, settings, trainer).network
    for number, mask in enumerate(asked if trainer.rank == 0 else []):
        predicted = np.zeros_like(data.shards[number].labels)
        if mask.any():
            features, lengths, tokens = data.batch(number, np.flatnonzero(mask))
            predicted[tokens] = network.predict(features, lengths)[0]
        write_array(f"{trainer.folder}/{number}.npy", predicted)
    return {"sentences": sum(int(mask.sum()) for mask in asked)}
