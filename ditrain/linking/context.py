"""The two scores that read a mention's context: the paper's ScoreCLF and ScoreDef."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, layer_norm

from ditrain.arrays import Floats, Ints
from ditrain.devices import device_of
from ditrain.linking.definitions import DefinitionVectors
from ditrain.settings import LinkerSettings
from ditrain.stored import StoredModule
from ditrain.training import Trainer, batch_rows

_BATCH = 256
_LEAST_BATCHES = 100


class ContextScorer(StoredModule):
    kind = "context"
    concepts: Tensor
    """The concepts seen in training, sorted: the classifier's classes."""

    def __init__(self, width: int, classes: int, sources: int) -> None:
        super().__init__(width=width, classes=classes, sources=sources)
        self.register_buffer("concepts", torch.zeros(classes, dtype=torch.int64))
        self.classifier = nn.Linear(width, classes)
        self.ask = nn.Linear(width, width)
        self.mention_prior = nn.Linear(width, 1)
        self.source_weight = nn.Parameter(torch.ones(sources))
        self.source_prior = nn.Parameter(torch.zeros(sources))

    def classify(self, vectors: Floats) -> Tensor:
        logits: Tensor = self.classifier(self._standard(vectors))
        return logits.float()

    def define(self, vectors: Floats, candidates: Ints, definitions: DefinitionVectors) -> Tensor:
        """For each candidate, the logit that its definitions fit the mention.

        The paper's score is linear in [mention; definition], so it ranks candidates alike for every
        mention. Here the mention gives the weights that its candidates' definitions are read with.
        """
        mentions, slots = self._standard(vectors), definitions.slots[candidates]
        rows, places = np.unique(slots, return_inverse=True)
        needed = torch.from_numpy(definitions.vectors[rows].astype(np.float32)).to(mentions.device)
        columns, present = (
            torch.from_numpy(a).to(mentions.device) for a in (places.reshape(len(slots), slots[0].size), slots > 0)
        )
        fits = (self.ask(mentions) @ needed.T).float().gather(1, columns).view(slots.shape)
        by_source = fits * self.source_weight + present * self.source_prior
        logits: Tensor = self.mention_prior(mentions).float() + by_source.sum(2)
        return logits

    def _standard(self, vectors: Floats) -> Tensor:
        return layer_norm(torch.from_numpy(vectors).to(device_of(self)), vectors.shape[1:])


def fit_context(
    vectors: Floats,
    answers: Ints,
    candidates: Ints,
    definitions: DefinitionVectors,
    settings: LinkerSettings,
    trainer: Trainer,
) -> ContextScorer:
    concepts, classes = np.unique(answers, return_inverse=True)
    torch.manual_seed(settings.seed)
    scorer = ContextScorer(vectors.shape[1], len(concepts), len(definitions.sources))
    scorer.concepts.copy_(torch.from_numpy(concepts))
    targets = [
        torch.from_numpy(a).to(trainer.device) for a in (classes, candidates == answers[:, None], candidates >= 0)
    ]

    def loss_of(number: int) -> Tensor:
        rows = batch_rows(number, len(answers), _BATCH, settings.seed)
        wanted, right, real = (target[rows] for target in targets)
        logits = scorer.define(vectors[rows], candidates[rows], definitions)
        fit = binary_cross_entropy_with_logits(logits, right.float(), real.float(), reduction="sum") / len(rows)
        return cross_entropy(scorer.classify(vectors[rows]), wanted) + fit

    batches = max(_LEAST_BATCHES, math.ceil(settings.epochs * len(answers) / _BATCH))
    trainer.fit(scorer, loss_of, batches, learning_rate=5e-3, seed=settings.seed)
    return scorer
