"""The text that embeddings are trained on: sentences, one a line, as 16-bit numbers in a file that is mapped."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ditrain import storage
from ditrain.documents import Document, batched
from ditrain.text.characters import LAST_CODE
from ditrain.text.sentences import Sentences
from ditrain.text.tokens import code_points

UNKNOWN = "<unk>"
CODES, SYMBOLS = "text.u16", "symbols.json"
_ALPHABET = 275  # as in the paper, and in flair's own character dictionary
_PART = 4_000_000


def write_text(documents: Iterable[Document], folder: Path) -> int:
    """Writes the sentences as code points, and the commonest characters. Returns the length."""
    counts = np.zeros(LAST_CODE + 1, np.int64)
    with (folder / CODES).open("wb") as file:
        for batch in batched(documents):
            lines = [" ".join(text.split()) for text in Sentences.split(batch).texts()]
            codes = np.minimum(code_points("\n".join([*lines, ""])), LAST_CODE).astype(np.uint16)
            counts += np.bincount(codes, minlength=len(counts))
            codes.tofile(file)
    common = [chr(code) for code in np.argsort(-counts, kind="stable")[: _ALPHABET - 1] if counts[code]]
    storage.write_json(str(folder / SYMBOLS), [UNKNOWN, *common])
    return int(counts.sum())


class RawText:
    def __init__(self, folder: Path, most: float = math.inf) -> None:
        """Of a text with over `most` characters, it reads evenly spaced parts."""
        self._file = folder / CODES
        self._step = max(1, math.ceil(self._file.stat().st_size / 2 / most))

    def parts(self) -> Iterator[Sentences]:
        with self._file.open(encoding="utf-16-le", errors="replace", newline="\n") as file:
            yield from map(Sentences.of, islice(iter(lambda: file.readlines(_PART), []), 0, None, self._step))
