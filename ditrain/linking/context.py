"""The two scores that read a mention's context: the paper's ScoreCLF and ScoreDef."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, layer_norm, normalize

from ditrain.arrays import Floats, Ints, places_in
from ditrain.devices import device_of
from ditrain.linking.definitions import DefinitionVectors
from ditrain.linking.scores import Columns
from ditrain.settings.linking import LinkerSettings
from ditrain.stored import StoredModule
from ditrain.training import Batch, Trainer

_BATCH = 256
_LEAST_BATCHES = 100


@dataclass(frozen=True)
class Guesses:
    """For each mention, scores of all the concepts that were seen in training."""

    concepts: Ints
    chances: Tensor
    likeness: Tensor | None

    def top(self, count: int) -> list[Ints]:
        scores = [self.chances] if self.likeness is None else [self.chances, self.likeness]
        count = min(count // len(scores), len(self.concepts))
        return [self.concepts[each.topk(count).indices.cpu().numpy()] for each in scores]

    def columns(self, candidates: Ints) -> Columns:
        places, known = places_in(self.concepts, candidates)

        def column(scores: Tensor) -> Floats:
            return scores.gather(1, torch.from_numpy(places).to(scores.device)).cpu().numpy() * known  # type: ignore[no-any-return]

        columns = {"classifier": column(self.chances), "log classifier": np.log(column(self.chances) + 1e-6) / 5}
        return columns if self.likeness is None else columns | {"likeness": column(self.likeness)}


class ContextScorer(StoredModule):
    kind = "context"
    concepts: Tensor
    """The concepts seen in training, sorted: the classifier's classes."""
    prototypes: Tensor | None
    """The mean direction of each one's mentions from `centre`. One mention is enough, as it is not for a classifier."""
    centre: Tensor

    def __init__(self, width: int, classes: int, sources: int, prototypes: bool = False) -> None:
        super().__init__(width=width, classes=classes, sources=sources, prototypes=prototypes)
        self.register_buffer("prototypes", torch.zeros(classes, width) if prototypes else None)
        self.register_buffer("centre", torch.zeros(width) if prototypes else None)
        self.register_buffer("concepts", torch.zeros(classes, dtype=torch.int64))
        self.classifier = nn.Linear(width, classes)
        self.ask = nn.Linear(width, width)
        self.mention_prior = nn.Linear(width, 1)
        self.source_weight = nn.Parameter(torch.ones(sources))
        self.source_prior = nn.Parameter(torch.zeros(sources))

    def guess(self, vectors: Floats) -> Guesses:
        likeness = None if self.prototypes is None else self.directions(vectors) @ self.prototypes.T
        return Guesses(self.concepts.cpu().numpy(), self.classify(vectors).softmax(1), likeness)

    def directions(self, vectors: Floats) -> Tensor:
        return normalize(standard(vectors, self) - self.centre)

    def classify(self, vectors: Floats) -> Tensor:
        logits: Tensor = self.classifier(standard(vectors, self))
        return logits.float()

    def define(self, vectors: Floats, candidates: Ints, definitions: DefinitionVectors) -> Tensor:
        """For each candidate, the logit that its definitions fit the mention.

        The paper's score is linear in [mention; definition], so it ranks candidates alike for every
        mention. Here the mention gives the weights that its candidates' definitions are read with.
        """
        mentions, slots = standard(vectors, self), definitions.slots[candidates]
        present = torch.from_numpy(slots > 0).to(mentions.device)
        needed = torch.from_numpy(definitions.vectors[slots[slots > 0]]).to(mentions.device).float()
        asked = self.ask(mentions).float().index_select(0, present.nonzero()[:, 0])
        fits = asked.new_zeros(slots.shape).masked_scatter(present, (asked * needed).sum(1))
        by_source = fits * self.source_weight + present * self.source_prior
        logits: Tensor = self.mention_prior(mentions).float() + by_source.sum(2)
        return logits


def standard(vectors: Floats, reader: nn.Module) -> Tensor:
    return layer_norm(torch.from_numpy(vectors).to(device_of(reader)), vectors.shape[1:])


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
    scorer = ContextScorer(vectors.shape[1], len(concepts), len(definitions.sources), prototypes=True)
    scorer.concepts.copy_(torch.from_numpy(concepts))
    targets = [
        torch.from_numpy(a).to(trainer.device) for a in (classes, candidates == answers[:, None], candidates >= 0)
    ]

    def loss_of(batch: Batch) -> Tensor:
        rows = batch.rows(len(answers), _BATCH, settings.seed)
        wanted, right, real = (target[rows] for target in targets)
        loss = cross_entropy(scorer.classify(vectors[rows]), wanted)
        if settings.as_published or not definitions.sources:
            return loss
        logits = scorer.define(vectors[rows], candidates[rows], definitions)
        return loss + binary_cross_entropy_with_logits(logits, right.float(), real.float(), reduction="sum") / len(rows)

    batches = max(_LEAST_BATCHES, math.ceil(settings.epochs * len(answers) / _BATCH))
    trainer.fit(scorer, loss_of, batches, learning_rate=5e-3, seed=settings.seed)
    scorer.centre.copy_(standard(vectors, scorer).mean(0))
    sums = torch.zeros_like(scorer.classifier.weight).index_add_(0, targets[0], scorer.directions(vectors))
    scorer.prototypes = normalize(sums)
    return scorer
