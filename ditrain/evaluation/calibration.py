"""Whether a score of 0.8 is right four times in five."""

import numpy as np

from ditrain.arrays import Floats, Mask

_BINS = 10


def calibration_error(scores: Floats, right: Mask) -> float:
    """The mean gap between score and accuracy over ten bins of equal width, in points."""
    gaps = np.bincount((scores * _BINS).astype(int).clip(0, _BINS - 1), scores - right)
    return round(100 * float(np.abs(gaps).sum()) / max(1, len(scores)), 1)
