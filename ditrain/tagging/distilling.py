"""Trains a student on sentences that its teacher labelled."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from ditrain import storage
from ditrain.arrays import ranges
from ditrain.optimising import matrices_of
from ditrain.settings.tagging import DistillSettings
from ditrain.tagging.examples import Examples
from ditrain.tagging.student import Student
from ditrain.training import Batch, Trainer

_BATCH_TOKENS = 4000


def train_student(examples: str, settings: DistillSettings, trainer: Trainer) -> dict[str, float]:
    data, random = Examples.load(storage.local(examples)), np.random.default_rng(settings.seed)
    batches = [
        (shard, rows)
        for shard in data.shards
        for rows in np.array_split(random.permutation(len(shard.table)), math.ceil(len(shard.labels) / _BATCH_TOKENS))
    ]
    torch.manual_seed(settings.seed)
    student = Student(data.types, settings.width, settings.buckets)
    nn.init.normal_(student.table, std=0.05)
    nn.init.normal_(student.spaced.weight, std=0.1)

    def loss_of(batch: Batch) -> Tensor:
        shard, rows = batches[batch.pick(len(batches), settings.seed)]
        rows = batch.share(rows)
        return student.loss(shard.sentences(rows), shard.labels[ranges(shard.bounds[rows], shard.bounds[rows + 1])])

    total = max(round(settings.epochs * len(batches)), settings.min_batches)
    matrices = matrices_of(student.word, student.layers)
    trainer.fit(student, loss_of, total, learning_rate=settings.learning_rate, seed=settings.seed, matrices=matrices)
    if trainer.rank == 0:
        with storage.new_files(f"{trainer.folder}/student") as draft:
            student.half().save(draft)
    return {"batches": total}
