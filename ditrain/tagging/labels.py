"""IOBES labels as numbers: 0 is O, then B, I, E and S for each type in turn."""

import numpy as np

from ditrain.arrays import Ints, Mask, ranges

OUTSIDE, UNKNOWN = 0, -1
BEGIN, INSIDE, END, SINGLE = range(4)
UNSURE = "?"
"""The type of a span that may or may not be a mention."""


def label_count(types: int) -> int:
    return 1 + 4 * types


def legal_moves(types: int) -> Mask:
    """Whether each label can be followed by each other."""
    kind, role = np.divmod(np.arange(label_count(types)) - 1, 4)
    leaves_open = (kind >= 0) & (role <= INSIDE)
    continues = (kind >= 0) & ((role == INSIDE) | (role == END))
    legal: Mask = np.where(leaves_open[:, None], continues & (kind[:, None] == kind), ~continues)
    return legal


def encode(tokens: int, first: Ints, last: Ints, kinds: Ints) -> Ints:
    """Labels for token ranges that do not overlap."""
    labels, base = np.zeros(tokens, np.int64), 1 + 4 * kinds
    labels[ranges(first, last)] = np.repeat(base + INSIDE, last - first)
    labels[first] = base + BEGIN
    labels[last - 1] = base + np.where(last - first == 1, SINGLE, END)
    return labels


def decode(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """The token ranges and types in a legal sequence of labels."""
    kind, role = np.divmod(labels - 1, 4)
    first = np.flatnonzero((labels > 0) & ((role == BEGIN) | (role == SINGLE)))
    last = np.flatnonzero((labels > 0) & (role >= END)) + 1
    return first, last, kind[first]


def allowed(labels: Ints, types: int) -> Mask:
    """The CRF's mask: an unknown token may take any label."""
    mask: Mask = (labels[..., None] == np.arange(label_count(types))) | (labels[..., None] == UNKNOWN)
    return mask
