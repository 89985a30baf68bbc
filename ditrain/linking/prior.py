"""ScoreDef as Ishigaki and others wrote it: a linear layer on the mention's vector beside its candidate's definitions.

Nothing there lets the two meet, so each concept gets one number, whatever the mention. Only that is stored.
"""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ditrain.arrays import Floats, Ints
from ditrain.devices import device_of, mixed_precision
from ditrain.linking.context import standard
from ditrain.linking.definitions import Definitions, DefinitionVectors
from ditrain.settings.linking import LinkerSettings
from ditrain.stored import StoredModule
from ditrain.training import Batch, Trainer

if TYPE_CHECKING:
    from ditrain.embeddings.encoder import Encoder

_PAIRS, _LEAST_BATCHES, _MAX_SUBWORDS = 128, 100, 64


class DefinitionPrior(StoredModule):
    kind = "definition-prior"
    logits: Tensor

    def __init__(self, width: int, concepts: int) -> None:
        super().__init__(width=width, concepts=concepts)
        self.mention = nn.Linear(width, 1)
        self.register_buffer("logits", torch.zeros(concepts))

    def forward(self, vectors: Floats, candidates: Ints) -> Tensor:
        return self.of_mentions(vectors) + self.logits[candidates]

    def of_mentions(self, vectors: Floats) -> Tensor:
        logits: Tensor = self.mention(standard(vectors, self))
        return logits.float()


class _TopLayer(nn.Module):
    """An encoder of which all but the last layer is frozen, and shared."""

    def __init__(self, definitions: DefinitionVectors, column: int) -> None:
        super().__init__()
        self._vectors, self._slots, width = (
            definitions.vectors,
            definitions.slots[:, column],
            definitions.vectors.shape[1],
        )
        self.layers = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, concepts: Ints) -> Tensor:
        logits: Tensor = self.layers(torch.from_numpy(self._vectors[self._slots[concepts]]).to(device_of(self)).float())
        return logits[:, 0].float()


class _WholeEncoder(nn.Module):
    """Reads a missing definition as an empty text, as the paper does."""

    def __init__(self, encoder: "Encoder", texts: Mapping[int, str]) -> None:
        super().__init__()
        self._tokenizer, self._texts = encoder.tokenizer, texts
        self.model, self.score = copy.deepcopy(encoder.model), nn.Linear(encoder.width, 1)

    def forward(self, concepts: Ints) -> Tensor:
        texts = [self._texts.get(concept, "") for concept in concepts.tolist()]
        batch = self._tokenizer(texts, truncation=True, max_length=_MAX_SUBWORDS, padding=True, return_tensors="pt")
        ids, mask = (batch[name].to(device_of(self)) for name in ("input_ids", "attention_mask"))
        states: Tensor = self.model(input_ids=ids, attention_mask=mask).last_hidden_state[:, 0]
        with torch.autocast(states.device.type, enabled=False):  # in bfloat16, close scores would tie
            logits: Tensor = self.score(states.float())
        return logits[:, 0]


def readers_of(
    definitions: Definitions, vectors: DefinitionVectors, encoder: "Encoder", settings: LinkerSettings
) -> list[nn.Module]:
    torch.manual_seed(settings.seed)
    if settings.whole_encoders:
        return [_WholeEncoder(encoder, definitions.of_slot(slot)) for slot in definitions.slots]
    return [_TopLayer(vectors, column) for column in range(len(definitions.slots))]


def fit_prior(
    vectors: Floats,
    answers: Ints,
    candidates: Ints,
    defined: Ints,
    readers: Sequence[nn.Module],
    settings: LinkerSettings,
    trainer: Trainer,
) -> DefinitionPrior:
    """`defined` counts each concept's definitions. Pairs without any have no ScoreDef, and are not learnt from."""
    mentions, places = np.nonzero((candidates >= 0) & (defined[candidates] > 0))
    concepts, prior = candidates[mentions, places], DefinitionPrior(vectors.shape[1], len(defined))
    right = torch.from_numpy(concepts == answers[mentions]).float().to(trainer.device)

    def read(rows: Ints) -> Tensor:
        distinct, places = np.unique(rows, return_inverse=True)
        return torch.stack([reader(distinct) for reader in readers]).sum(0)[places]

    def loss_of(batch: Batch) -> Tensor:
        rows = batch.rows(len(concepts), _PAIRS, settings.seed)
        logits = prior.of_mentions(vectors[mentions[rows]])[:, 0] + read(concepts[rows])
        return binary_cross_entropy_with_logits(logits, right[rows])

    if len(concepts):
        batches, rate = (
            max(_LEAST_BATCHES, math.ceil(len(concepts) / _PAIRS)),
            2e-5 if settings.whole_encoders else 1e-3,
        )
        trainer.fit(nn.ModuleList([prior, *readers]), loss_of, batches, learning_rate=rate, seed=settings.seed)
        with torch.no_grad(), mixed_precision(trainer.device):
            listed = np.flatnonzero(defined)
            for rows in np.array_split(listed, math.ceil(len(listed) / _PAIRS)):
                prior.logits[rows] = read(rows)
    return prior.to(trainer.device)
