"""Builds a linker's scorer, and then trains and judges combiners on the scores that it left."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ditrain import storage
from ditrain.definitions.pairs import read_generated
from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import Counts
from ditrain.hub import model_folder
from ditrain.linking.combiner import Combiner
from ditrain.linking.from_gold import learn_from_gold
from ditrain.linking.from_names import name_scorer, practise_names
from ditrain.linking.practice import Practice
from ditrain.linking.prior import as_read_by
from ditrain.linking.scoring import NIL
from ditrain.settings import Gold, LinkerSettings
from ditrain.training import Trainer, batch_rows
from ditrain.vocabulary.store import Vocabulary

_BATCH = 128
_LEAST_BATCHES = 300


def train_scorer(
    vocabulary: str, generated: str | None, gold: Gold | None, settings: LinkerSettings, trainer: Trainer
) -> dict[str, float]:
    """Writes `linker`, which lacks only a combiner, and the `train` and `dev` scores to find one with."""
    entities = Vocabulary.load(storage.local(vocabulary))
    scorer, encoder = name_scorer(entities, settings), None
    if gold and gold.dev:
        definitions = {source: entities.definitions(source) for source in entities.definition_sources()}
        definitions |= read_generated(storage.local(generated).glob("*.parquet")) if generated else {}
        if settings.encoder:
            from ditrain.embeddings.encoder import Encoder  # transformers takes seconds to import

            encoder = Encoder(model_folder(settings.encoder)).to(trainer.device)
        splits = read_gold(gold.train), read_gold(gold.dev)
        scorer, train, dev = learn_from_gold(
            scorer, *splits, encoder, as_read_by(settings.score_def, definitions), settings, trainer
        )
    else:
        count = min(settings.names, 6 * len(entities.names))
        train, dev = (practise_names(scorer, size, settings.seed + n) for n, size in enumerate((count, count // 3)))
    with storage.new_files(trainer.folder) as draft:
        scorer.save(draft / "linker")
        if encoder:
            encoder.save(draft / "linker" / "encoder")
        train.save(draft / "train")
        dev.save(draft / "dev")
    summary: dict[str, float] = {"mentions": len(train.answers)}
    if gold:
        found = dev.places[dev.answers != NIL] < settings.candidates
        summary["dev candidate recall"] = round(100 * float(found.mean()), 1)
    return summary


def try_combiner(scores: Path, choice: Mapping[str, float], seed: int, trainer: Trainer) -> float:
    """Trains one combiner into the trainer's folder, and returns its linking F1 on dev."""
    train, dev = Practice.load(scores / "train"), Practice.load(scores / "dev")
    torch.manual_seed(seed)
    combiner = Combiner(train.scores.columns, int(choice["hidden"]), choice["threshold"])
    places = torch.from_numpy(train.places)

    def loss_of(number: int) -> Tensor:
        rows = batch_rows(number, len(places), _BATCH, seed)
        with torch.autocast("cpu", enabled=False):  # scores a hundredth apart must stay apart
            return cross_entropy(combiner(train.scores[rows]), places[rows])

    if combiner.hidden:
        batches = max(_LEAST_BATCHES, math.ceil(choice["epochs"] * len(places) / _BATCH))
        trainer.fit(combiner, loss_of, batches, learning_rate=choice["learning_rate"], seed=seed)
    with storage.new_files(f"{trainer.folder}/combiner") as draft:
        combiner.save(draft)
    parts = range(0, len(dev.answers), 4096)
    chosen = np.concatenate([combiner.choose(dev.scores[first : first + 4096])[0] for first in parts])
    right = (chosen == dev.answers) & (chosen != NIL)
    return Counts(int(right.sum()), int((chosen != NIL).sum()), int((dev.answers != NIL).sum())).f1
