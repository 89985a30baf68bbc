"""The k-fold false-positive filter of Tatsumi, Shindo and Matsumoto.

A dictionary labels every name that it lacks `O`. A tagger that never saw a sentence, and finds an
entity in it all the same, has probably found such a name.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ditrain.arrays import Ints, Mask
from ditrain.tagging.examples import Examples, ExampleShard, write_shards
from ditrain.tagging.labels import OUTSIDE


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
