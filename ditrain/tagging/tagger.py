"""Finds mentions in raw documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, repeat
from typing import ClassVar, Protocol

import numpy as np

from ditrain.arrays import Floats, Ints, bounds_of, cuts_of, ranges
from ditrain.documents import Document, Mention
from ditrain.matching.matcher import Matcher
from ditrain.tagging.finishing import add_matches, with_codes, with_repeats, with_whole_names
from ditrain.tagging.joining import add_coordinations, with_neighbours_joined
from ditrain.tagging.labels import decode
from ditrain.text.abbreviations import carry_abbreviations
from ditrain.text.sentences import Sentences


class Labeller(Protocol):
    tokens_at_once: ClassVar[int]

    @property
    def types(self) -> list[str]: ...
    def predict(self, sentences: Sentences) -> tuple[Ints, Floats]: ...


@dataclass(frozen=True)
class Tagger:
    labeller: Labeller
    dictionary: Matcher | None
    """What the network learnt from. It is surer of the names that it lists; the network finds the rest."""
    whole_document: bool = True
    joins: bool = False

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        """Copies of the documents with their sentences, and with the tagger's mentions in place of any."""
        sentences = Sentences.split(documents)
        tagged = _with_mentions(documents, sentences, self.labeller.types, *self._predict(sentences))
        _revise(tagged, with_whole_names)
        if self.dictionary:
            add_matches(tagged, self.dictionary, sentences.tokens)
        if self.joins:
            _revise(tagged, with_neighbours_joined)
        if self.joins and self.dictionary:
            add_coordinations(tagged, self.dictionary)
        if self.whole_document:
            _revise(tagged, with_repeats, carry_abbreviations)
        if self.whole_document and self.joins:
            _revise(tagged, partial(with_codes, dictionary=self.dictionary))
        if self.dictionary:
            self.dictionary.drop_excluded(tagged)
        return tagged

    def _predict(self, sentences: Sentences) -> tuple[Ints, Floats]:
        """A part at a time, so that a very long document's features need not fit in memory."""
        if 0 < len(sentences.tokens) <= self.labeller.tokens_at_once:
            return self.labeller.predict(sentences)
        texts, bounds = sentences.texts(), sentences.bounds
        labels, certainty = np.zeros(bounds[-1], np.int64), np.zeros(bounds[-1], np.float32)
        for first, last in pairwise(cuts_of(bounds, self.labeller.tokens_at_once)):
            inside = slice(bounds[first], bounds[last])
            labels[inside], certainty[inside] = self.labeller.predict(Sentences.of(texts[first:last]))
        return labels, certainty


def _revise(documents: list[Document], *rules: Callable[[Document], list[Mention]]) -> None:
    for document in documents:
        for rule in rules:
            document.mentions = rule(document)


def _with_mentions(
    documents: Sequence[Document], sentences: Sentences, types: list[str], labels: Ints, certainty: Floats
) -> list[Document]:
    """A mention's score is that of its least certain token."""
    tokens = sentences.tokens
    first, last, kinds = decode(labels)
    scores = np.minimum.reduceat(certainty[ranges(first, last)], bounds_of(last - first)[:-1])
    found = tokens.mentions(
        tokens.starts[first],
        tokens.ends[last - 1],
        (types[kind] for kind in kinds),
        repeat(None),
        scores.astype(float).round(4).tolist(),
    )
    return [
        replace(document, mentions=mentions, sentences=spans)
        for document, mentions, spans in zip(documents, found, sentences.spans(), strict=True)
    ]
