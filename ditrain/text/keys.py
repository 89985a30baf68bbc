"""Lookup keys: what is left of a text without case, accents, dashes, brackets and spacing.

`β-Carotene` and `beta carotene` share a key, as do `vitamin B(12)` and `Vitamin B 12`.
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from ditrain.arrays import Ints
from ditrain.text.characters import FOLDED, SPELLINGS
from ditrain.text.tokens import Tokens

_PLACEHOLDER = b"\xff"


class KeyStream:
    """The key of a whole batch: a space before each token that it keeps, and one at the end."""

    def __init__(self, tokens: Tokens) -> None:
        folded = FOLDED.take(tokens.codes)
        opens = tokens.opens & (folded != 0)
        cells = np.empty((len(folded), 2), np.uint8)
        cells[:, 0] = opens.view(np.uint8) * np.uint8(ord(" "))
        cells[:, 1] = folded
        rare = np.flatnonzero(folded > 127)
        cells[rare, 1] = _PLACEHOLDER[0]
        pieces = cells.tobytes().translate(None, b"\0").split(_PLACEHOLDER)
        spelt = [SPELLINGS.get(character, character).encode(errors="replace") for character in map(chr, folded[rare])]
        self.data = b"".join(chain.from_iterable(zip(pieces, [*spelt, b" "], strict=True)))
        self.spaces: Ints = np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord(" "))
        self.tokens: Ints = np.flatnonzero(opens[tokens.starts])
        """The number of the token that follows each space."""


def keys_of(texts: Sequence[str]) -> list[str]:
    """The key of each text: its folded tokens, joined by spaces."""
    keys: list[str] = []
    for first in range(0, len(texts), 20_000):
        tokens = Tokens(texts[first : first + 20_000])
        stream = KeyStream(tokens)
        cuts = stream.spaces[np.searchsorted(stream.tokens, tokens.bounds)].tolist()
        keys += [stream.data[start + 1 : end].decode() for start, end in pairwise(cuts)]
    return keys
