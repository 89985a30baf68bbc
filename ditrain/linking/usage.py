"""What a dictionary's matches in raw text teach a linker: which concepts are common, and what else they are called."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ditrain.arrays import Floats, Ints
from ditrain.documents import Document
from ditrain.linking.resolving import rows_of
from ditrain.text.keys import keys_of
from ditrain.vocabulary.store import Vocabulary

_BRACKETED = re.compile(r" \((?=[^\s(),;]{0,11}[A-Z])([A-Za-z][\w+-]{0,11}(?: \d{2,7})?)(?:\)|[,;] \d)")
_LEAST_DOCUMENTS, _LEAST_SHARE = 2, 0.5


@dataclass(frozen=True)
class Usage:
    documents: Floats
    """How many name each concept."""

    def column(self, candidates: Ints) -> Floats:
        """Concepts that gold adds to the vocabulary have no count."""
        counts = self.documents.take(candidates, mode="clip") * (candidates < len(self.documents))
        return (np.log1p(counts) / 4).astype(np.float32)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "documents.npy", self.documents)

    @classmethod
    def load(cls, folder: Path) -> "Usage":
        return cls(np.load(folder / "documents.npy", "r"))


def learn_usage(matched: Iterable[Document], vocabulary: Vocabulary) -> tuple[Usage, dict[str, int]]:
    """Also the concepts of the short names that, like the `Na` of `sodium (Na)`, mostly follow one concept."""
    named, bracketed = Counter[str](), Counter[tuple[str, str | None]]()
    for document in matched:
        by_end = {mention.end: mention.concept_id for mention in document.mentions}
        named.update(set(filter(None, by_end.values())))
        bracketed.update({(match[1], by_end.get(match.start())) for match in _BRACKETED.finditer(document.text)})
    rows, counts = rows_of(vocabulary, named), np.zeros(len(vocabulary), np.float32)
    counts[list(rows.values())] = [named[id] for id in rows]
    uses, pairs = Counter[str](), Counter[tuple[str, int]]()
    for key, ((_, id), count) in zip(keys_of([short for short, _ in bracketed]), bracketed.items(), strict=True):
        uses[key] += count
        if id in rows:
            pairs[key, rows[id]] += count
    usual = (
        pair for pair, count in pairs.items() if count >= _LEAST_DOCUMENTS and count > _LEAST_SHARE * uses[pair[0]]
    )
    return Usage(counts), dict(sorted(usual))
