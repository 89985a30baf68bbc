from itertools import pairwise, product

import numpy as np
import pytest
import torch

from ditrain.tagging.crf import CRF, close_padding
from ditrain.tagging.labels import UNKNOWN, allowed, decode, encode
from ditrain.tagging.network import Network


def legal(path):
    """Spelt out apart from the code under test: B I* E and S of one type, between Os."""
    names = ["O", *(role + kind for kind in "ab" for role in "BIES")]
    steps = pairwise(["O", *(names[label] for label in path), "O"])
    return all(
        after in ("I" + before[1:], "E" + before[1:]) if before[0] in "BI" else after[0] in "OBS"
        for before, after in steps
    )


@pytest.mark.parametrize("seed", range(12))
def test_against_every_path(seed):
    torch.manual_seed(seed)
    crf, length = CRF(2), 1 + seed % 4
    crf.moves.data.normal_()
    scores = torch.randn(length, 1, 9) * (1 + 4 * (seed % 3))
    paths = [path for path in product(range(9), repeat=length) if legal(path)]
    moves = torch.tensor([sum(crf.moves[a, b].item() for a, b in pairwise((0, *path, 0))) for path in paths])
    chances = (moves + scores[range(length), 0, torch.tensor(paths)].sum(1)).log_softmax(0)
    labels = np.where(torch.rand(length) < 0.5, UNKNOWN, paths[seed % len(paths)])
    fitting = [all(label in (UNKNOWN, step) for label, step in zip(labels, path, strict=True)) for path in paths]

    padded = close_padding(torch.cat([scores, torch.randn(2, 1, 9)]), (np.arange(length + 2) < length)[:, None])
    mask = torch.from_numpy(allowed(np.append(labels, [0, 0])[:, None], 2))
    assert crf.loss(padded, mask).item() == pytest.approx(-chances[fitting].logsumexp(0).item(), abs=1e-3)
    assert tuple(crf.best_path(padded)[:length, 0].tolist()) == paths[chances.argmax()]
    outside_first = chances[[path[0] == 0 for path in paths]].exp().sum()
    assert crf.marginals(padded)[0, 0, 0].item() == pytest.approx(outside_first.item(), abs=1e-4)


def test_labels_round_trip():
    random = np.random.default_rng(0)
    for _ in range(100):
        cuts = np.unique(random.integers(0, 30, 12))
        chosen = np.flatnonzero(random.random(len(cuts) - 1) < 0.6)
        spans = cuts[chosen], cuts[chosen + 1], random.integers(0, 2, len(chosen))
        assert legal(labels := encode(30, *spans))
        assert np.array_equal(decode(labels), spans)


def test_a_sentence_scores_the_same_in_any_batch():
    torch.manual_seed(0)
    network, features = Network(["a"], 6, 8).eval(), torch.randn(12, 6)
    together, alone = network(features, np.array([3, 9])), network(features[:3], np.array([3]))
    assert torch.allclose(together[:3, 0], alone[:, 0], atol=1e-5)
