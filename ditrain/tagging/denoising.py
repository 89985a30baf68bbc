"""The k-fold false-positive filter of Tatsumi, Shindo and Matsumoto.

A dictionary labels every name that it lacks `O`. A tagger that never saw a sentence, and finds an
entity in it all the same, has probably found such a name.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ditrain import storage
from ditrain.arrays import Ints, Mask
from ditrain.settings import TrainSettings
from ditrain.tagging.examples import Examples, ExampleShard, TrainingSet, write_shards
from ditrain.tagging.features import FeaturedExamples
from ditrain.tagging.fitting import fit_network
from ditrain.tagging.labels import OUTSIDE
from ditrain.training import Trainer


def predict_fold(
    source: TrainingSet, fold: int, folds: int, settings: TrainSettings, trainer: Trainer
) -> dict[str, int]:
    """Trains on the other folds, and writes this fold's predicted labels for each shard."""
    data = FeaturedExamples(source, trainer.device)
    held_out = [shard.folds(folds) == fold for shard in data.shards]
    chosen = [shard.kept & ~mask for shard, mask in zip(data.shards, held_out, strict=True)]
    network = fit_network(data, chosen, settings, trainer).network
    for number, mask in enumerate(held_out if trainer.rank == 0 else []):
        predicted = np.zeros_like(data.shards[number].labels)
        if mask.any():
            features, lengths, tokens = data.batch(number, np.flatnonzero(mask))
            predicted[tokens] = network.predict(features, lengths)[0]
        with storage.new_file(f"{trainer.folder}/{number}.npy") as draft, draft.open("wb") as file:
            np.save(file, predicted)
    return {"sentences": sum(int(mask.sum()) for mask in held_out)}


def suspects(shard: ExampleShard, predicted: Ints) -> Mask:
    """The sentences in which a token is predicted to be in an entity, and labelled O."""
    return np.logical_or.reduceat((predicted != OUTSIDE) & (shard.labels == OUTSIDE), shard.bounds[:-1])


def write_filtered(examples: Examples, folds: Sequence[Path], folder: Path) -> dict[str, int]:
    def filtered() -> Iterator[ExampleShard]:
        for number, shard in enumerate(examples.shards):
            predicted = np.max([np.load(fold / f"{number}.npy") for fold in folds], axis=0)
            yield shard.revised(shard.labels, shard.kept & ~suspects(shard, predicted))

    kept = write_shards(filtered(), examples.types, folder)["sentences"]
    return {"kept": kept, "dropped": sum(int(shard.kept.sum()) for shard in examples.shards) - kept}
