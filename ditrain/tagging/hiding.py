"""A test that needs no gold (Tatsumi and others, section 4.2): hide some names, and see how many a tagger finds."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ditrain.arrays import Mask
from ditrain.documents import Document
from ditrain.text.keys import keys_of

_WORD = re.compile(r"(\w+?)s?\b")


def luck(text: str) -> float:
    """From 0 to 1, and always the same for one text."""
    return zlib.crc32(text.encode(errors="replace")) / 2**32


def hidden_names(names: list[str], share: float) -> Mask:
    """A name's plural, its other spellings and its inverted form are hidden with it, or they would give it away."""
    stems = (sorted(_WORD.findall(key.replace("ies", "y"))) for key in keys_of(names))
    return np.array([luck(" ".join(words)) < share for words in stems], bool)


def matched_sentences(documents: Iterable[Document]) -> Iterator[Document]:
    """Each sentence that has a mention, as a document under its own document's id."""
    for document in documents:
        starts = [mention.start for mention in document.mentions]
        for start, end in document.sentences:
            inside = [
                m for m in document.mentions[bisect_left(starts, start) : bisect_left(starts, end)] if m.end <= end
            ]
            if inside:
                moved = [m._replace(start=m.start - start, end=m.end - start) for m in inside]
                yield Document(document.id, document.text[start:end], mentions=moved, sentences=[(0, end - start)])


def numbered(sentences: Iterable[Document]) -> Iterator[Document]:
    return (replace(sentence, id=f"{sentence.id}.{number}") for number, sentence in enumerate(sentences))
