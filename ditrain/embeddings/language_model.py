"""A language model over characters or subwords, with the layers and weight names of flair's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ditrain.arrays import Ints, length_batches, owners, padded, ranges
from ditrain.devices import device_of
from ditrain.embeddings.text import UNKNOWN
from ditrain.stored import StoredModule
from ditrain.text.characters import LAST_CODE

_BATCH_SYMBOLS = 12_000


class Spelling(NamedTuple):
    """Sentences as one run of symbols, and places in it."""

    symbols: Ints
    left: Ints
    right: Ints
    """Where each sentence starts and ends, both included."""
    first: Ints
    last: Ints
    """Where a backward and a forward model give each token's features."""


class LanguageModel(StoredModule):
    kind = "language-model"

    def __init__(
        self, symbols: Sequence[str], forward: bool, hidden: int, embedding: int = 100, layers: int = 1
    ) -> None:
        super().__init__(symbols=list(symbols), forward=forward, hidden=hidden, embedding=embedding, layers=layers)
        self.symbols, self.is_forward = list(symbols), forward
        self.encoder = nn.Embedding(len(symbols), embedding)
        self.rnn = nn.LSTM(embedding, hidden, layers)
        self.decoder = nn.Linear(hidden, len(symbols))
        self.numbers: Ints = np.full(LAST_CODE + 1, self.symbols.index(UNKNOWN))
        """Each code point's place in `symbols`."""
        for number, symbol in enumerate(symbols):
            if len(symbol) == 1 and ord(symbol) <= LAST_CODE:
                self.numbers[ord(symbol)] = number

    def forward(self, symbols: Tensor) -> Tensor:
        """Hidden states for symbols of shape (time, batch)."""
        states: Tensor = self.rnn(self.encoder(symbols))[0]
        return states

    def read(self, spelling: Spelling, bounds: Ints) -> Tensor:
        """A state for each token. `bounds` has the number of each sentence's first token, and the total."""
        origins, step = (spelling.left, 1) if self.is_forward else (spelling.right, -1)
        times = step * ((spelling.last if self.is_forward else spelling.first) - origins[owners(np.diff(bounds))])
        lengths, device = spelling.right - spelling.left + 1, device_of(self)
        features = torch.empty(len(times), self.rnn.hidden_size, device=device)
        for rows in length_batches(lengths, _BATCH_SYMBOLS):
            steps, _ = padded(np.zeros_like(rows), lengths[rows])
            states = self(torch.from_numpy(spelling.symbols[origins[rows] + step * steps]).to(device))
            inside = ranges(bounds[rows], bounds[rows + 1])
            features[inside] = states[times[inside], owners(bounds[rows + 1] - bounds[rows])].float()
        return features
