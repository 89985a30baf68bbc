"""A character language model with the layers and weight names of flair's."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from ditrain.arrays import Ints
from ditrain.stored import StoredModule
from ditrain.text.characters import LAST_CODE

UNKNOWN = "<unk>"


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
