"""Vectors for names, learnt from the vocabulary's synonyms: `renal` lands beside `kidney`.

A name is a bag of hashed words and 4-grams, so millions are encoded in a minute.
"""

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag, normalize

from ditrain.arrays import Ints, bounds_of
from ditrain.devices import device_of
from ditrain.stored import StoredModule
from ditrain.text.ngrams import ngrams
from ditrain.training import Batch, Trainer

Codes = NDArray[np.int8]
"""Unit vectors times `SCALE`. Their products are whole numbers, and so the same in any batch and on any machine."""
SCALE = 255
_WIDTH, _BUCKETS, _BATCH, _SHARPNESS = 128, 1 << 16, 1024, 8
_STEPS = 20, 1000  # the least and the most
_AT_ONCE = 20_000


class NameEncoder(StoredModule):
    kind = "name-encoder"

    def __init__(self, buckets: int) -> None:
        super().__init__(buckets=buckets)
        self.table = nn.Parameter(torch.empty(buckets, _WIDTH))

    def forward(self, keys: pa.StringArray) -> Tensor:
        hashes, bounds = ngrams(keys, [3, 4])
        members, bags = (
            torch.from_numpy(a).to(device_of(self)) for a in (hashes.ravel() % len(self.table), 2 * bounds)
        )
        return normalize(embedding_bag(members, self.table, bags, mode="sum", include_last_offset=True, padding_idx=0))

    @torch.no_grad()
    def codes(self, keys: pa.StringArray) -> Codes:
        parts = (self(keys[first : first + _AT_ONCE]) for first in range(0, len(keys), _AT_ONCE))
        return torch.cat([(SCALE * part).round().clamp(-127, 127).to(torch.int8).cpu() for part in parts]).numpy()


def fit_name_encoder(keys: pa.StringArray, concepts: Ints, seed: int, trainer: Trainer) -> NameEncoder:
    """Two names of one concept should be nearer than those of any other in the batch. `concepts` is sorted."""
    torch.manual_seed(seed)
    encoder = NameEncoder(min(_BUCKETS, 16 << len(keys).bit_length()))  # a power of two, so that "none" is row 0
    nn.init.normal_(encoder.table)
    bounds = bounds_of(np.unique(concepts, return_counts=True)[1])
    firsts, sizes = bounds[:-1][np.diff(bounds) > 1], np.diff(bounds)[np.diff(bounds) > 1]
    drawn = bounds_of(np.minimum(sizes - 1, 10))

    def loss_of(batch: Batch) -> Tensor:
        random = np.random.default_rng([seed, batch.number])
        chosen = batch.share(np.unique(np.searchsorted(drawn, random.integers(drawn[-1], size=_BATCH), "right") - 1))
        one = random.integers(sizes[chosen])
        other = (one + random.integers(1, sizes[chosen])) % sizes[chosen]
        left, right = encoder(keys.take(np.concatenate([one, other]) + np.tile(firsts[chosen], 2))).chunk(2)
        logits, own = _SHARPNESS * (left @ right.T).float(), torch.arange(len(chosen), device=left.device)
        return cross_entropy(logits, own) + cross_entropy(logits.T, own)

    if len(firsts):
        steps = int(np.clip(4 * drawn[-1] // _BATCH, *_STEPS))
        trainer.fit(encoder, loss_of, steps, learning_rate=0.3, seed=seed, weight_decay=0)
    return encoder
