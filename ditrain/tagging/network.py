"""The BiLSTM-CRF, over frozen token features."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from ditrain.arrays import Floats, Ints, bounds_of, length_batches, padded, ranges
from ditrain.devices import device_of, mixed_precision
from ditrain.stored import StoredModule
from ditrain.tagging.crf import CRF, close_padding
from ditrain.tagging.labels import OUTSIDE, allowed, label_count

_BATCH_TOKENS = 4096


class Network(StoredModule):
    kind = "tagger"
    mean: Tensor
    scale: Tensor

    def __init__(self, types: Sequence[str], width: int, hidden: int, dropout: float = 0) -> None:
        super().__init__(types=list(types), width=width, hidden=hidden)
        self.types, self.dropout = list(types), dropout
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.project = nn.Linear(width, hidden)
        # Two one-way LSTMs: packed sequences would lose the fused bfloat16 kernel.
        self.left_to_right, self.right_to_left = nn.LSTM(hidden, hidden), nn.LSTM(hidden, hidden)
        self.score = nn.Linear(2 * hidden, label_count(len(types)))
        self.crf = CRF(len(types))

    def standardise(self, sample: Tensor) -> None:
        """An LSTM's states vary far less than an encoder's, and unscaled would be learnt from far more slowly."""
        spread, mean = torch.std_mean(sample.float(), 0, correction=0)
        self.mean.copy_(mean)
        self.scale.copy_(1 / (spread + 0.1 * spread.mean() + 1e-6))

    def forward(self, features: Tensor, lengths: Ints) -> Tensor:
        """Label scores of shape (time, batch, label), for sentences whose tokens are laid end to end."""
        device, starts = device_of(self), bounds_of(lengths)[:-1]
        steps, inside = padded(np.zeros_like(lengths), lengths)
        mirrored = lengths - 1 - steps
        tokens = self.project(self._drop((features.to(device) - self.mean).mul_(self.scale)))
        ahead = self.left_to_right(_take(tokens, starts + steps))[0]
        behind = self.right_to_left(_take(tokens, starts + mirrored))[0]
        behind = _take(behind.flatten(0, 1), mirrored * len(lengths) + np.arange(len(lengths)))
        scores = self.score(self._drop(torch.cat([ahead, behind], 2)))
        return close_padding(scores.float(), torch.from_numpy(inside).to(device))

    def loss(self, features: Tensor, lengths: Ints, labels: Ints) -> Tensor:
        scores = self(features, lengths)
        places, inside = padded(bounds_of(lengths)[:-1], lengths)
        mask = allowed(np.where(inside, labels[places], OUTSIDE), len(self.types))
        return self.crf.loss(scores, torch.from_numpy(mask).to(scores.device)).sum() / len(labels)

    @torch.no_grad()
    def predict(self, features: Tensor, lengths: Ints) -> tuple[Ints, Floats]:
        """The best label for each token, and its probability."""
        bounds = bounds_of(lengths)
        labels, certainty = np.zeros(bounds[-1], np.int64), np.zeros(bounds[-1], np.float32)
        for rows in length_batches(lengths, _BATCH_TOKENS):
            with mixed_precision(device_of(self)):
                scores = self(features[ranges(bounds[rows], bounds[rows + 1])], lengths[rows])
            path = self.crf.best_path(scores)
            chances = self.crf.marginals(scores).gather(2, path[..., None])[..., 0]
            places, inside = padded(bounds[rows], lengths[rows])
            labels[places[inside]] = path.cpu().numpy()[inside]
            certainty[places[inside]] = chances.cpu().numpy()[inside]
        return labels, certainty

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout with sixteen masks used in turn: a draw for every value is slow on a CPU."""
        if not self.training:
            return values
        masks = dropout(values.new_ones(16, values.shape[-1]), self.dropout)
        return values * masks[torch.arange(values.shape[-2], device=values.device) % 16]


def _take(rows: Tensor, numbers: Ints) -> Tensor:
    picked = rows.index_select(0, torch.from_numpy(numbers.ravel()).to(rows.device))
    return picked.view(*numbers.shape, -1)
