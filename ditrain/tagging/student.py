"""A small tagger that learns from an accurate one: hashed spellings, and a few dilated convolutions."""

import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag, pad

from ditrain.arrays import Floats, Ints, cuts_of, length_batches, owners, padded, ranges
from ditrain.devices import device_of, mixed_precision
from ditrain.stored import StoredModule
from ditrain.tagging.crf import CRF
from ditrain.tagging.labels import OUTSIDE, UNKNOWN
from ditrain.text.characters import SPACE
from ditrain.text.ngrams import ngrams
from ditrain.text.sentences import Sentences

_DILATIONS, _SPELLING = (1, 2, 4, 1), 48
_FORGOTTEN = 0.3
"""The share of a training batch's words that are known by their letters alone, as a new word is."""
_CACHED_TOKENS, _DECODED_TOKENS = 2048, 20_000
_SURELY_OUTSIDE = 0.98


class Student(StoredModule):
    kind = "student"
    tokens_at_once: ClassVar[int] = 200_000

    def __init__(self, types: Sequence[str], width: int, buckets: int) -> None:
        super().__init__(types=list(types), width=width, buckets=buckets)
        self.types = list(types)
        self.table = nn.Parameter(torch.zeros(buckets, _SPELLING))
        self.word = nn.Sequential(nn.Linear(2 * _SPELLING, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.spaced = nn.Embedding(2, width)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in _DILATIONS)
        self.crf = CRF(len(types)).requires_grad_(False)  # its moves stay 0: it only rules out illegal sequences
        self.score = nn.Linear(width, self.crf.width)

    def forward(self, sentences: Sentences) -> Tensor:
        """A row of scores for each token."""
        tokens, bounds = sentences.tokens, sentences.bounds
        words, numbers = tokens.distinct()
        spaced = torch.from_numpy(tokens.kinds[tokens.starts - 1] == SPACE)
        spaced[bounds[:-1]] = True
        vectors = (self._spell(words)[:, None] + self.spaced.weight).flatten(0, 1)
        rows = (2 * torch.from_numpy(numbers) + spaced).to(vectors.device)
        parts = pairwise(cuts_of(bounds, _CACHED_TOKENS if vectors.is_cpu else len(tokens)))
        return torch.cat(
            [self._read(vectors.index_select(0, rows[bounds[a] : bounds[b]]), bounds[a : b + 1]) for a, b in parts]
        )

    def loss(self, sentences: Sentences, labels: Ints) -> Tensor:
        wanted = torch.from_numpy(labels).long().to(device_of(self))
        return cross_entropy(self(sentences), wanted, ignore_index=UNKNOWN, reduction="sum") / len(labels)

    @torch.no_grad()
    def predict(self, sentences: Sentences) -> tuple[Ints, Floats]:
        """The best label for each token, and its probability. Only the runs that may hold a mention are decoded."""
        with mixed_precision(device_of(self)):
            scores = self(sentences)
        doubtful = np.flatnonzero((scores.softmax(1)[:, OUTSIDE] < _SURELY_OUTSIDE).cpu().numpy())
        firsts = np.flatnonzero((np.diff(doubtful, prepend=-2) > 1) | np.isin(doubtful, sentences.bounds))
        starts, lengths = doubtful[firsts], np.diff(firsts, append=len(doubtful))
        labels, certainty = np.zeros(len(scores), np.int64), np.zeros(len(scores), np.float32)
        for runs in length_batches(lengths, _DECODED_TOKENS):
            tokens = ranges(starts[runs], starts[runs] + lengths[runs])
            labels[tokens], certainty[tokens] = self.crf.decode(
                scores[padded(starts[runs], lengths[runs])[0]], lengths[runs]
            )
        return labels, certainty

    def _spell(self, words: list[str]) -> Tensor:
        """From each word's 3- and 4-grams in lower case, its 2-grams as written, and the whole of it."""
        written = pa.array([word.encode(errors="replace") for word in words], pa.string())
        lower, device = pc.utf8_lower(written), device_of(self)

        def bags(hashes: NDArray[np.integer], bounds: Ints) -> Tensor:
            members, firsts = (
                torch.from_numpy(a).to(device, torch.int64) for a in (hashes.ravel() % len(self.table), bounds)
            )
            sums = embedding_bag(members, self.table, firsts * hashes.shape[1], mode="sum", include_last_offset=True)
            return sums * firsts.diff().rsqrt()[:, None]

        letters = bags(*ngrams(lower, [3, 4])) + bags(*ngrams(written, [2]))
        hashes = np.fromiter(map(zlib.crc32, lower.cast(pa.binary()).to_pylist()), np.int64, len(words))
        whole = bags(np.stack([hashes, hashes >> 15], 1), np.arange(len(words) + 1))
        if self.training:
            whole = whole * (torch.rand(len(words), 1, device=device) > _FORGOTTEN)
        vectors: Tensor = self.word(torch.cat([letters, whole], 1))
        return vectors

    def _read(self, vectors: Tensor, bounds: Ints) -> Tensor:
        """The sentences lie end to end, with enough zeros between them that none sees another."""
        places = np.arange(len(vectors)) + max(_DILATIONS) * owners(np.diff(bounds))
        rows = torch.from_numpy(places).to(vectors.device)
        states = vectors.new_zeros(places[-1] + 1, vectors.shape[1]).index_copy(0, rows, vectors)
        real = vectors.new_zeros(len(states), 1).index_fill(0, rows, 1)
        for layer, step in zip(self.layers, _DILATIONS, strict=True):
            wide = pad(states, (0, 0, step, step))
            states = states.addcmul(layer(torch.cat([wide[: -2 * step], states, wide[2 * step :]], 1)).relu_(), real)
        scores: Tensor = self.score(states)
        return scores.index_select(0, rows).float()
