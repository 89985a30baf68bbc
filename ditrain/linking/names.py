"""A source of candidates and scores: the vocabulary's names, or the wordings of gold mentions."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ditrain.arrays import Ints
from ditrain.linking.endings import Endings
from ditrain.linking.hits import Hits, pair_numbers, unpaired
from ditrain.linking.index import NameIndex
from ditrain.linking.meanings import Meanings
from ditrain.linking.name_encoder import NameEncoder
from ditrain.linking.scores import Columns

_WORDS = re.compile(r"[^\W\d_]{2,}+ ?|[^\w\n]|_")  # not Arrow's regex, which takes 7 ms to compile at each call


@dataclass(frozen=True)
class Names:
    index: NameIndex
    endings: Endings | None = None
    meanings: Meanings | None = None

    @classmethod
    def of(cls, index: NameIndex, endings: Endings | None, encoder: NameEncoder | None) -> "Names":
        return cls(index, endings, Meanings.build(encoder, index.keys) if encoder else None)

    @property
    def encoder(self) -> NameEncoder | None:
        return self.meanings.encoder if self.meanings else None

    def search(self, keys: list[str], names: int) -> Hits:
        return self.index.search(keys, names, self.endings, self.meanings)

    def ranked(self, hits: Hits) -> tuple[Hits, Hits]:
        """By spelling and by meaning."""
        by_spelling = hits.by_spelling()
        return by_spelling, hits.by_meaning() if self.meanings else by_spelling

    def listed(self, keys: list[str]) -> Ints:
        """The pairs of a key and a concept that has it as a name, or has it with another ending."""
        queries, found = unpaired(self.index.spelt(keys, self.endings)[0])
        senses, pair = self.index.senses(found)
        return pair_numbers(queries[pair], self.index.concepts[senses])

    def columns(self, keys: list[str], by_spelling: Hits, by_meaning: Hits, candidates: Ints) -> Columns:
        """Zero for a candidate that was not found here."""
        hits, laid_out = by_spelling.among(candidates)
        asked, found = pa.array(keys, pa.string()), self.index.keys.take(hits.names)
        values = {
            "string": self.index.string_scores(keys, hits),
            **{name: getattr(hits, name) for name in ("tfidf", "exact", "weight", "ending")},
            "longer": np.log(
                np.divide(pc.utf8_length(found), np.maximum(pc.utf8_length(asked), 1)[hits.queries]) + 0.01
            ),
            "same numbers": _designators(keys)[hits.queries] == _designators(found.to_pylist()),
        }
        columns = {name: laid_out(column) for name, column in values.items()}
        columns["lead"] = columns["tfidf"] - columns["tfidf"].max(1, keepdims=True)
        if not self.endings:
            del columns["ending"]
        if self.meanings:
            hits, laid_out = by_meaning.among(candidates)
            columns["meaning"] = meaning = laid_out(hits.meaning)
            columns["meaning lead"] = meaning - meaning.max(1, keepdims=True)
        return columns

    def save(self, folder: Path) -> None:
        self.index.save(folder)
        if self.meanings:
            self.meanings.save(folder / "meanings")

    @classmethod
    def load(cls, folder: Path, endings: Endings | None, encoder: NameEncoder | None) -> "Names":
        return cls(NameIndex.load(folder), endings, Meanings.load(folder / "meanings", encoder) if encoder else None)


def _designators(keys: list[str]) -> NDArray[np.object_]:
    """The digits and the lone letters of each."""
    return np.array(_WORDS.sub("", "\n".join([*keys, ""])).split("\n")[:-1], object)
