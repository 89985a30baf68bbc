"""Token features from a character language model: its state just past each token, as in flair."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn

from ditrain.arrays import ranges
from ditrain.embeddings.language_model import LanguageModel, Spelling
from ditrain.text.sentences import Sentences

_MAX_TOKEN = 100  # of a longer token, the model reads this many characters


class CharacterEmbedding(nn.Module):
    def __init__(self, model: LanguageModel) -> None:
        super().__init__()
        self.model, self.width = model, model.rnn.hidden_size

    @classmethod
    def load(cls, folder: Path) -> "CharacterEmbedding":
        return cls(LanguageModel.load(folder))

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def forward(self, sentences: Sentences) -> Tensor:
        tokens, bounds, model = sentences.tokens, sentences.bounds, self.model
        sizes = np.minimum(tokens.ends - tokens.starts, _MAX_TOKEN)
        # Each sentence becomes a gap, its tokens with single spaces where it has any, and a gap.
        gaps = np.append(0, tokens.starts[1:] > tokens.ends[:-1])
        gaps[bounds[:-1]] = 2
        ends = np.cumsum(sizes + gaps)
        starts = ends - sizes
        codes = np.full(ends[-1] + 1, ord(" "))
        codes[ranges(starts, ends)] = tokens.codes[ranges(tokens.starts, tokens.starts + sizes)]
        left, right = starts[bounds[:-1]] - 1, ends[bounds[1:] - 1]
        codes[left if model.is_forward else right] = ord("\n")
        return model.read(Spelling(model.numbers[codes], left, right, starts - 1, ends), bounds)
