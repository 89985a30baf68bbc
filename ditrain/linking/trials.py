"""Trains one combiner on the scores that a scorer left, and judges it on dev."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ditrain import storage
from ditrain.evaluation.calibration import calibration_error
from ditrain.evaluation.scores import Counts
from ditrain.linking.combiner import Combiner
from ditrain.linking.hits import NIL
from ditrain.linking.practice import Practice
from ditrain.training import Batch, Trainer

_BATCH, _LEAST_BATCHES = 128, 300
_AT_ONCE = 4096


def try_combiner(
    scores: Path, choice: Mapping[str, float], share: float, seed: int, trainer: Trainer
) -> dict[str, float]:
    """Trains for this share of the chosen epochs, into the trainer's folder."""
    train = Practice.load(scores / "train")
    torch.manual_seed(seed)
    combiner = Combiner(train.scores.columns, int(choice["hidden"]), choice["threshold"], int(choice.get("depth", 1)))
    places = torch.from_numpy(train.places)

    def loss_of(batch: Batch) -> Tensor:
        rows = batch.rows(len(places), _BATCH, seed)
        with torch.autocast("cpu", enabled=False):  # scores a hundredth apart must stay apart
            return cross_entropy(combiner(train.scores[rows]), places[rows])

    if combiner.hidden:
        batches = math.ceil(share * max(_LEAST_BATCHES, choice["epochs"] * len(places) / _BATCH))
        trainer.fit(combiner, loss_of, batches, learning_rate=choice["learning_rate"], seed=seed)
    with storage.new_files(f"{trainer.folder}/combiner") as draft:
        combiner.save(draft)
    return _judged(combiner, Practice.load(scores / "dev"))


def _judged(combiner: Combiner, dev: Practice) -> dict[str, float]:
    parts = (combiner.choose(dev.scores[first : first + _AT_ONCE]) for first in range(0, len(dev.answers), _AT_ONCE))
    chosen, certainty = map(np.concatenate, zip(*parts, strict=True))
    linked, right = chosen != NIL, chosen == dev.answers
    counts = Counts(int((right & linked).sum()), int(linked.sum()), int((dev.answers != NIL).sum()))
    return {"f1": counts.f1, "calibration error": calibration_error(certainty[linked], right[linked])}
