"""One vector for each word, whatever its context: GloVe's, or any in GloVe's or word2vec's text format."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ditrain.arrays import Floats
from ditrain.errors import InputError
from ditrain.formats.streams import numbered_lines
from ditrain.stored import StoredModule
from ditrain.text.sentences import Sentences


class WordVectors(StoredModule):
    kind = "word-vectors"
    vectors: Tensor
    """Row 0 is zeros, and stands for every word that is not listed."""

    def __init__(self, words: list[str], width: int) -> None:
        super().__init__(words=words, width=width)
        self.words, self.width = words, width
        self._rows = {word: row for row, word in enumerate(words, 1)}
        self.register_buffer("vectors", torch.zeros(len(words) + 1, width, dtype=torch.bfloat16))

    @classmethod
    def of(cls, words: list[str], vectors: Tensor) -> "WordVectors":
        made = cls(words, vectors.shape[1])
        made.vectors[1:] = vectors
        return made

    def forward(self, sentences: Sentences) -> Tensor:
        find = self._rows.get
        rows = np.array([find(word) or find(word.lower(), 0) for word in sentences.tokens.words()], np.int64)
        return self.vectors[torch.from_numpy(rows)]


def read_vectors(path: str | Path) -> WordVectors:
    """Lines of a word and its numbers. word2vec's first line, which only counts them, is passed over."""
    found: dict[str, Floats] = {}
    width = 0
    for number, line in numbered_lines(str(path)):
        cells = line.replace("\t", " ").rstrip(" ").split(" ")
        if not width and len(cells) == 2 and "".join(cells).isdecimal():
            continue
        width = width or len(cells) - 1
        try:  # the word is all that comes before the numbers: Stanford's largest file has some with spaces
            vector = np.array(cells[-width:], np.float32)
        except ValueError:
            vector = np.array([np.nan], np.float32)
        if not 0 < width < len(cells) or not np.isfinite(vector).all():
            raise InputError(
                f"{path}, line {number} is not a word and {width or 'its'} numbers, with spaces between. "
                "Give vectors in GloVe's or word2vec's text format."
            )
        found.setdefault(" ".join(cells[:-width]), vector)
    if not found:
        raise InputError(f"{path} holds no word vectors. Check the path.")
    return WordVectors.of(list(found), torch.from_numpy(np.stack(list(found.values()))))
