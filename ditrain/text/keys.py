"""Lookup keys: what is left of a text without case, accents, dashes, brackets and spacing.

`β-Carotene` and `beta carotene` share a key, as do `vitamin B(12)` and `Vitamin B 12`.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ditrain.arrays import Ints
from ditrain.text.characters import FOLDED, SPELLINGS
from ditrain.text.tokens import Tokens


class KeyStream:
    """The key of a whole batch: a space before each token that it keeps, and one at the end."""

    def __init__(self, tokens: Tokens) -> None:
        folded = FOLDED.take(tokens.codes)
        opens = tokens.opens & (folded != 0)
        cells = np.empty((len(folded), 2), np.uint16)
        cells[:, 0] = opens.view(np.uint8) * np.uint8(ord(" "))
        cells[:, 1] = folded
        data = cells.tobytes().decode("utf-16-le", "replace").encode().translate(None, b"\0")
        for code in np.unique(folded[folded > 127]).tolist():
            if spelling := SPELLINGS.get(chr(code)):
                data = data.replace(chr(code).encode(), spelling.encode())
        self.data = data + b" "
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
