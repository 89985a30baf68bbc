"""One tokeniser for matching and tagging: runs of letters, runs of digits, and single symbols.

Tokens this fine let a mention end inside `cisplatin-induced` or `Ca2+/Mg2+`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ditrain.arrays import Ints, Mask, bounds_of
from ditrain.documents import Document, Mention
from ditrain.text.characters import DASH, GREEK, INVISIBLE, KINDS, LAST_CODE, LETTER, SPACE

T = TypeVar("T")
_ALL = slice(None)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class Tokens:
    """The tokens of several texts. All positions are in `text`: the texts, each followed by a newline."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = "\n".join([*texts, ""])
        self.offsets = bounds_of([len(text) + 1 for text in texts])
        """Where each text starts, and the total length."""
        self.codes = np.minimum(code_points(self.text), LAST_CODE).astype(np.uint16)
        self.kinds = _kinds(self.codes)
        edges = np.ones(len(self.codes) + 1, bool)
        edges[1:-1] = (self.kinds[1:] != self.kinds[:-1]) | (self.kinds[1:] >= DASH)
        visible = self.kinds != SPACE
        self.opens: Mask = edges[:-1] & visible
        """For each character, whether a token starts there."""
        self.starts: Ints = np.flatnonzero(self.opens)
        self.ends: Ints = np.flatnonzero(edges[1:] & visible) + 1

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def bounds(self) -> Ints:
        """The number of each text's first token, and the total."""
        return np.searchsorted(self.starts, self.offsets)

    def text_of(self, positions: Ints) -> Ints:
        return np.searchsorted(self.offsets, positions, "right") - 1

    def shifts(self, positions: Ints) -> Ints:
        """What to take from each position to make it an offset in its own text."""
        return self.offsets[self.text_of(positions)]

    def by_text(self, positions: Ints, items: list[T]) -> list[list[T]]:
        """Shares out items, which lie at these sorted positions, among the texts."""
        return [items[a:b] for a, b in pairwise(np.searchsorted(positions, self.offsets).tolist())]

    def in_word(self, positions: Ints) -> Mask:
        """Whether the character at each position is a letter or digit."""
        kinds = self.kinds[positions]
        return (kinds >= LETTER) & (kinds <= GREEK)

    def covering(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The range of tokens that each character span touches."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends)

    def mentions(
        self,
        starts: Ints,
        ends: Ints,
        types: Iterable[str],
        concepts: Iterable[str | None],
        scores: Iterable[float],
    ) -> list[list[Mention]]:
        """For each text, the mentions at these sorted positions."""
        text, places = self.text, (starts.tolist(), ends.tolist(), self.shifts(starts).tolist())
        mentions = [
            Mention(start - shift, end - shift, text[start:end], kind, concept, score)
            for start, end, shift, kind, concept, score in zip(*places, types, concepts, scores, strict=False)
        ]
        return self.by_text(starts, mentions)

    def positions(self, documents: Sequence[Document]) -> tuple[Ints, Ints]:
        """Where the documents' mentions start and end."""
        spans = np.array([m[:2] for document in documents for m in document.mentions], np.int64).reshape(-1, 2)
        shifts = np.repeat(self.offsets[:-1], [len(document.mentions) for document in documents])
        return spans[:, 0] + shifts, spans[:, 1] + shifts

    def words(self, numbers: Ints | slice = _ALL) -> list[str]:
        text, places = self.text, (self.starts[numbers].tolist(), self.ends[numbers].tolist())
        return [text[start:end] for start, end in zip(*places, strict=True)]

    def lowered(self) -> Iterator[str]:
        return map(str.lower, self.words())

    def distinct(self) -> tuple[list[str], Ints]:
        """The different words, and which of them each token is. No string is made for a repeat."""
        edges = 4 * np.stack([self.starts, self.ends], 1).ravel()
        buffers = [None, pa.py_buffer(edges), pa.py_buffer(code_points(self.text))]
        with_gaps = pa.LargeBinaryArray.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
        numbers = np.asarray(with_gaps[::2].dictionary_encode().indices, np.int64)
        return self.words(np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))), numbers


def _kinds(codes: NDArray[np.uint16]) -> NDArray[np.uint8]:
    kinds = KINDS.take(codes)
    # A soft hyphen or joiner inside a word is part of it. Anywhere else it is a space.
    hidden = np.flatnonzero(kinds == INVISIBLE)
    kinds[hidden] = np.where((kinds[hidden - 1] == LETTER) & (kinds[hidden + 1] == LETTER), LETTER, SPACE)
    return kinds
