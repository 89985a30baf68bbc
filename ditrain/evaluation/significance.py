"""Whether one system's F1 differs from another's by more than chance."""

import numpy as np
from numpy.typing import ArrayLike

from ditrain.arrays import Floats, Ints

_SHUFFLES = 9999


def paired_p_value(one: ArrayLike, other: ArrayLike) -> float:
    """Each has the correct, predicted and gold counts of each document. Two-sided, swapping documents at random."""
    from scipy.stats import permutation_test  # takes half a second

    counts = np.concatenate([one, other])

    def f1(rows: Ints) -> Floats:
        correct, predicted, gold = np.moveaxis(counts[rows].sum(-2), -1, 0)
        rates: Floats = 2 * correct / np.maximum(1, predicted + gold)
        return rates

    result = permutation_test(
        np.split(np.arange(len(counts)), 2),
        lambda left, right, axis: f1(left) - f1(right),
        permutation_type="samples",
        n_resamples=_SHUFFLES,
        batch=100,
        random_state=0,
    )
    return float(result.pvalue)
