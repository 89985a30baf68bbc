"""A character language model with the layers and weight names of flair's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from ditrain.arrays import Ints
from ditrain.artifacts import read_config, write_config
from ditrain.text.characters import LAST_CODE

UNKNOWN = "<unk>"


class LanguageModel(nn.Module):
    def __init__(
        self, symbols: Sequence[str], forward: bool, hidden: int, embedding: int = 100, layers: int = 1
    ) -> None:
        super().__init__()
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

    def save(self, folder: Path) -> None:
        sizes = {
            "hidden": self.rnn.hidden_size,
            "embedding": self.rnn.input_size,
            "layers": self.rnn.num_layers,
        }
        write_config(folder, "language-model", forward=self.is_forward, **sizes, symbols=self.symbols)
        save_model(self, str(folder / "weights.safetensors"))

    @classmethod
    def load(cls, folder: Path) -> "LanguageModel":
        model = cls(**read_config(folder, "language-model"))
        load_model(model, folder / "weights.safetensors")
        return model.eval()
