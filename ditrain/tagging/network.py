"""The BiLSTM over frozen token features, and the scheme that turns its scores into labels."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from ditrain.arrays import Floats, Ints, bounds_of, length_batches, padded, ranges
from ditrain.devices import device_of, mixed_precision
from ditrain.stored import StoredModule
from ditrain.tagging.crf import CRF
from ditrain.tagging.tie_or_break import TieOrBreak

_BATCH_TOKENS = 4096


class Network(StoredModule):
    kind = "tagger"
    mean: Tensor
    scale: Tensor

    def __init__(self, types: Sequence[str], width: int, hidden: int, method: str = "crf", dropout: float = 0) -> None:
        super().__init__(types=list(types), width=width, hidden=hidden, method=method)
        self.types, self.method, self.dropout = list(types), method, dropout
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.project = nn.Linear(width, hidden)
        # Two one-way LSTMs: packed sequences would lose the fused bfloat16 kernel.
        self.left_to_right, self.right_to_left = nn.LSTM(hidden, hidden), nn.LSTM(hidden, hidden)
        self.add_module(method, (CRF if method == "crf" else TieOrBreak)(len(types)))
        self.score = nn.Linear(2 * hidden, self.scheme.width)

    @property
    def scheme(self) -> CRF | TieOrBreak:
        return cast(CRF | TieOrBreak, self.get_submodule(self.method))

    def standardise(self, sample: Tensor) -> None:
        """An LSTM's states vary far less than an encoder's, and unscaled would be learnt from far more slowly."""
        spread, mean = torch.std_mean(sample.float(), 0, correction=0)
        self.mean.copy_(mean)
        self.scale.copy_(1 / (spread + 0.1 * spread.mean() + 1e-6))

    def continued(self, types: Sequence[str], dropout: float) -> "Network":
        """A copy to train further. For other types, its last layer starts anew."""
        copy = Network(types, self.project.in_features, self.project.out_features, self.method, dropout)
        same = [*map(str.lower, types)] == [*map(str.lower, self.types)]
        anew = () if same else ("score.", f"{self.method}.")
        copy.load_state_dict({k: v for k, v in self.state_dict().items() if not k.startswith(anew)}, strict=same)
        return copy

    def forward(self, features: Tensor, lengths: Ints) -> Tensor:
        """Scores of shape (time, batch, score), for sentences whose tokens are laid end to end."""
        starts, (steps, _) = bounds_of(lengths)[:-1], padded(np.zeros_like(lengths), lengths)
        mirrored = lengths - 1 - steps
        tokens = self.project(self._drop((features.to(device_of(self)) - self.mean).mul_(self.scale)))
        ahead = self.left_to_right(_take(tokens, starts + steps))[0]
        behind = self.right_to_left(_take(tokens, starts + mirrored))[0]
        behind = _take(behind.flatten(0, 1), mirrored * len(lengths) + np.arange(len(lengths)))
        scores: Tensor = self.score(self._drop(torch.cat([ahead, behind], 2)))
        return scores.float()

    def loss(self, features: Tensor, lengths: Ints, labels: Ints) -> Tensor:
        return self.scheme.cost(self(features, lengths), lengths, labels) / len(labels)

    @torch.no_grad()
    def predict(self, features: Tensor, lengths: Ints) -> tuple[Ints, Floats]:
        """The best label for each token, and its probability."""
        bounds = bounds_of(lengths)
        labels, certainty = np.zeros(bounds[-1], np.int64), np.zeros(bounds[-1], np.float32)
        for rows in length_batches(lengths, _BATCH_TOKENS):
            tokens = ranges(bounds[rows], bounds[rows + 1])
            with mixed_precision(device_of(self)):
                scores = self(features[tokens], lengths[rows])
            labels[tokens], certainty[tokens] = self.scheme.decode(scores, lengths[rows])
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
