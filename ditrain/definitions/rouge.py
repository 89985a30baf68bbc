"""ROUGE-L (Lin, 2004), on lower-case words and without stemming."""

import re
from collections.abc import Sequence
from statistics import mean

from rapidfuzz.distance import LCSseq


def rouge_l(written: Sequence[str], wanted: Sequence[str]) -> float:
    """The mean F1 of the longest common subsequence, in percent."""
    pairs = ([re.findall(r"\w+", text.lower()) for text in pair] for pair in zip(written, wanted, strict=True))
    return round(mean(200 * LCSseq.similarity(a, b) / max(1, len(a) + len(b)) for a, b in pairs), 1)
