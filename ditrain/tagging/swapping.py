"""Real sentences with other names from the vocabulary swapped in.

A corpus uses a few thousand names over and over, and a tagger learns those by heart. The rest of the
vocabulary teaches it what a name looks like.
"""

import random
from collections.abc import Iterable, Iterator

import numpy as np

from ditrain.arrays import owners
from ditrain.documents import Document, Mention
from ditrain.tagging.hiding import matched_sentences
from ditrain.vocabulary.store import Vocabulary

_MAX_NAME = 60


class NameSwapper:
    def __init__(self, vocabulary: Vocabulary, seed: int) -> None:
        self._random = random.Random(seed)
        self._names: dict[tuple[str, bool], list[str]] = {}
        types = vocabulary.types(owners(np.diff(vocabulary.name_bounds)))
        for name, kind in zip(vocabulary.names.to_pylist(), types, strict=True):
            if len(name) <= _MAX_NAME and ", " not in name:
                self._names.setdefault((kind, name.isalpha()), []).append(name)

    def __call__(self, documents: Iterable[Document], share: float) -> Iterator[Document]:
        """A copy of this share of the sentences that have mentions, each under its document's id."""
        return (self._swapped(sentence) for sentence in matched_sentences(documents) if self._random.random() < share)

    def _swapped(self, source: Document) -> Document:
        copy, start = Document(source.id, ""), 0
        for mention in source.mentions:
            copy.text += source.text[start : mention.start]
            name = self._draw(mention, opening=not copy.text)
            copy.mentions.append(Mention(len(copy.text), len(copy.text) + len(name), name, mention.type))
            copy.text += name
            start = mention.end
        copy.text += source.text[start:]
        return copy

    def _draw(self, mention: Mention, opening: bool) -> str:
        """Single words are drawn as often as all other names, as they are the commoner in text."""
        pools = [pool for single in (True, False) if (pool := self._names.get((mention.type, single)))]
        if mention.text.isupper() or not pools:  # an abbreviation's place calls for an abbreviation
            return mention.text
        words = self._random.choice(self._random.choice(pools)).split(" ")
        name = " ".join(word.lower() if _is_plain_word(word) else word for word in words)
        return name[0].upper() + name[1:] if opening else name


def _is_plain_word(word: str) -> bool:
    """Vocabularies give many in title case, and OMIM in capitals."""
    return len(word) > 2 if word.istitle() else len(word) > 5 and word.isalpha() and word.isupper()
