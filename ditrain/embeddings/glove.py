"""GloVe (Pennington, Socher and Manning, 2014), with its own loss and another solver.

With one side's vectors held still, the loss is a weighted least-squares problem for each word of the other.
A few exact solves, side after side, do the work of many AdaGrad epochs, in matrix products.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch import Tensor
from torch.nn.functional import pad

from ditrain import storage
from ditrain.arrays import length_batches, owners, padded
from ditrain.embeddings.text import RawText
from ditrain.embeddings.words import WordVectors
from ditrain.errors import InputError
from ditrain.settings.tagging import GloveSettings
from ditrain.text.sentences import Sentences
from ditrain.training import Trainer

_FULL_WEIGHT_AT, _WEIGHT_POWER = 10, 0.75
_RIDGE = 1.0  # a rare word has fewer neighbours than its vector has numbers
_BATCH_CELLS = 30_000
_MOST_CHARACTERS = 200_000_000  # the counts are held in memory


def train_glove(text: str, settings: GloveSettings, trainer: Trainer) -> dict[str, int]:
    source = RawText(storage.local(text), _MOST_CHARACTERS)
    counts = Counter(word for sentences in source.parts() for word in sentences.tokens.lowered())
    words = [word for word, count in counts.most_common(settings.words) if count >= settings.min_count]
    pairs = cooccurrences(source.parts(), words, settings.window)
    if not pairs.nnz:
        raise InputError(f"The corpus has no words that occur {settings.min_count} times, for GloVe. Add text.")
    torch.manual_seed(settings.seed)
    # The last column is the bias.
    side = other = pad(torch.randn(len(words), settings.width) / settings.width**0.5, (0, 1)).to(trainer.device)
    for sweep in range(settings.sweeps):
        side, other = solve(pairs, side), side
        trainer.report(sweep + 1, settings.sweeps)
    vectors = (side + other)[:, :-1]
    with storage.new_files(trainer.folder) as draft:
        # A vector's length says little but how common its word is.
        WordVectors.of(words, torch.nn.functional.normalize(vectors - vectors.mean(0))).save(draft)
    return {"words": len(words)}


def cooccurrences(parts: Iterator[Sentences], words: list[str], window: int) -> csr_matrix:
    """Symmetric. Two words of a sentence that are d tokens apart count 1/d."""
    rows, shape = {word: row for row, word in enumerate(words)}, (len(words), len(words))
    total = csr_matrix(shape, dtype=np.float32)
    for sentences in parts:
        ids = np.array([rows.get(word, -1) for word in sentences.tokens.lowered()])
        sentence = owners(np.diff(sentences.bounds))
        found = []
        for gap in range(1, window + 1):
            near = np.flatnonzero((sentence[gap:] == sentence[:-gap]) & (ids[gap:] >= 0) & (ids[:-gap] >= 0))
            found.append((np.full(len(near), 1 / gap, np.float32), ids[near], ids[near + gap]))
        weights, left, right = map(np.concatenate, zip(*found, strict=True))
        total += csr_matrix((weights, (left, right)), shape)
    return total + total.T


def solve(pairs: csr_matrix, fixed: Tensor) -> Tensor:
    """Each word's best vector and bias, given those of its neighbours."""
    inputs, solved = pad(fixed[:, :-1], (0, 1), value=1.0), torch.zeros_like(fixed)
    ridge = torch.diag(pad(fixed.new_full((fixed.shape[1] - 1,), _RIDGE), (0, 1), value=1e-3))
    lengths = np.diff(pairs.indptr)
    for rows in length_batches(np.maximum(lengths, len(ridge)), _BATCH_CELLS, np.flatnonzero(lengths)):
        places, inside = padded(pairs.indptr[rows], lengths[rows])
        cells = pairs.indices[places.T], pairs.data[places.T], inside.T
        neighbours, counts, real = (torch.from_numpy(array).to(fixed.device) for array in cells)
        roots = ((counts / _FULL_WEIGHT_AT).clamp(max=1) ** (_WEIGHT_POWER / 2) * real)[..., None]
        design = inputs.index_select(0, neighbours.flatten()).view(*neighbours.shape, -1).mul_(roots)
        targets = (counts.log() - fixed[neighbours, -1])[..., None] * roots
        factor = torch.linalg.cholesky(torch.baddbmm(ridge, design.mT, design))
        solved[rows] = torch.cholesky_solve(design.mT @ targets, factor)[..., 0]
    return solved
