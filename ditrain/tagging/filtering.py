"""The k-fold false-positive filter of Tatsumi, Shindo and Matsumoto.

A dictionary labels every name that it lacks `O`. A tagger that never saw a sentence, and finds an
entity in it all the same, has probably found such a name.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ditrain.arrays import Ints, Mask
from ditrain.artifacts import write_config
from ditrain.tagging.examples import Examples, ExampleShard, write_shards
from ditrain.tagging.labels import OUTSIDE

DROPPED_SHOWN = 40
_WHY = "A tagger that never saw these sentences found a name where the dictionary has none, so they were dropped."


def write_dropped(folder: Path, why: str, columns: list[str], rows: Sequence[Sequence[object]]) -> None:
    """For the run's report."""
    write_config(folder, "dropped", why=why, columns=columns, rows=rows)


def suspects(shard: ExampleShard, predicted: Ints) -> Mask:
    """The sentences in which a token is predicted to be in an entity, and labelled O."""
    return np.logical_or.reduceat((predicted != OUTSIDE) & (shard.labels == OUTSIDE), shard.bounds[:-1])


def write_filtered(examples: Examples, folds: Sequence[Path], folder: Path) -> dict[str, int]:
    rows: list[tuple[str, ...]] = []

    def filtered() -> Iterator[ExampleShard]:
        for number, shard in enumerate(examples.shards):
            predicted = np.max([np.load(fold / f"{number}.npy") for fold in folds], axis=0)
            dropped = shard.kept & suspects(shard, predicted)
            for row in np.flatnonzero(dropped)[: DROPPED_SHOWN - len(rows)]:
                sentence, inside = shard.sentences(row[None]), slice(*shard.bounds[row : row + 2])
                strays = np.flatnonzero((predicted[inside] != OUTSIDE) & (shard.labels[inside] == OUTSIDE))
                rows.append((" ".join(sentence.tokens.words(strays)), *sentence.texts()))
            yield shard.revised(shard.labels, shard.kept & ~dropped)

    kept = write_shards(filtered(), examples.types, folder)["sentences"]
    write_dropped(folder, _WHY, ["Found", "Sentence"], rows)
    return {"kept": kept, "dropped": sum(int(shard.kept.sum()) for shard in examples.shards) - kept}
