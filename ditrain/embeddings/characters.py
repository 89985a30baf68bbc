"""Token features from a character language model: its state just past each token, as in flair."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ditrain.arrays import length_batches, owners, padded, ranges
from ditrain.devices import device_of
from ditrain.embeddings.language_model import LanguageModel
from ditrain.text.sentences import Sentences

_MAX_TOKEN = 100  # of a longer token, the model reads this many characters
_BATCH_CHARACTERS = 12_000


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
        sentence = owners(np.diff(bounds))
        origins, step = (left, 1) if model.is_forward else (right, -1)
        times = ends - left[sentence] if model.is_forward else right[sentence] - starts + 1
        codes[origins] = ord("\n")

        symbols, lengths, device = model.numbers[codes], right - left + 1, device_of(model)
        features = torch.empty(len(tokens), self.width, device=device)
        for rows in length_batches(lengths, _BATCH_CHARACTERS):
            steps, _ = padded(np.zeros_like(rows), lengths[rows])
            states = model(torch.from_numpy(symbols[origins[rows] + step * steps]).to(device))
            inside = ranges(bounds[rows], bounds[rows + 1])
            features[inside] = states[times[inside], owners(bounds[rows + 1] - bounds[rows])].float()
        return features
