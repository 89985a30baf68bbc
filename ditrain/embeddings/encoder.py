"""Features from any Hugging Face encoder: the mean of its last three layers over a span's subwords."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag
from transformers import AutoModel, AutoTokenizer

from ditrain.arrays import Ints, bounds_of, length_batches, owners, padded, ranges
from ditrain.devices import device_of, mixed_precision
from ditrain.hub import quiet_transformers
from ditrain.text.sentences import Sentences

_LAYERS = 3
_BATCH_SUBWORDS = 2048
_MAX_WINDOW = 256


class Encoder(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        quiet_transformers()
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModel.from_pretrained(folder).float().eval()
        self.width: int = self.model.config.hidden_size

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def forward(self, sentences: Sentences) -> Tensor:
        return self.spans(sentences, sentences.tokens.starts, sentences.tokens.ends)

    def spans(self, sentences: Sentences, starts: Ints, ends: Ints) -> Tensor:
        """A vector for each span, read in its sentence. Sentences without a span are not encoded."""
        rows = np.unique(np.searchsorted(sentences.starts, starts, "right") - 1).clip(0)
        if not len(rows) or not len(sentences.tokens):
            return torch.zeros(len(starts), self.width, device=device_of(self))
        texts = sentences.texts()
        return self._pool([texts[row] for row in rows], sentences.starts[rows], starts, ends)

    def texts(self, texts: Sequence[str]) -> Tensor:
        """A vector for each whole text."""
        bounds = bounds_of([len(text) for text in texts])
        return self._pool(texts, bounds[:-1], bounds[:-1], bounds[1:])

    @torch.no_grad()
    def _pool(self, texts: Sequence[str], origins: Ints, starts: Ints, ends: Ints) -> Tensor:
        window = min(_MAX_WINDOW, self.tokenizer.model_max_length, self.model.config.max_position_embeddings - 2)
        encoded = self.tokenizer(
            [text.encode(errors="replace").decode() for text in texts],  # the tokenizer refuses a lone surrogate
            truncation=True,
            max_length=window,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        lengths = np.array([len(ids) for ids in encoded["input_ids"]])
        offsets = np.concatenate(encoded["offset_mapping"])
        real = np.flatnonzero(offsets[:, 1] > offsets[:, 0])
        offsets = (offsets + origins[encoded["overflow_to_sample_mapping"]][owners(lengths), None])[real]
        first = np.searchsorted(offsets[:, 1], starts, "right")
        last = np.maximum(first, np.searchsorted(offsets[:, 0], ends))
        states = self._states(np.concatenate(encoded["input_ids"]), lengths)
        members, bags = (
            torch.from_numpy(a).to(states.device) for a in (real[ranges(first, last)], bounds_of(last - first))
        )
        return embedding_bag(members, states, bags, include_last_offset=True)

    def _states(self, ids: Ints, lengths: Ints) -> Tensor:
        device, bounds = device_of(self), bounds_of(lengths)
        states = torch.empty(len(ids), self.width, device=device)
        with mixed_precision(device):
            for rows in length_batches(lengths, _BATCH_SUBWORDS):
                places, inside = padded(bounds[rows], lengths[rows])
                places, inside = places.T, inside.T
                batch, mask = (torch.from_numpy(array.copy()).to(device) for array in (ids[places], inside))
                layers = self.model(input_ids=batch, attention_mask=mask, output_hidden_states=True).hidden_states
                states[places[inside]] = torch.stack(layers[-_LAYERS:]).float().mean(0)[mask]
        return states
