"""Exact-span and linking precision, recall and F1, on character offsets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ditrain.documents import UNTYPED, Document, Mention, Span
from ditrain.errors import InputError
from ditrain.linking.identifiers import same_concept, split_ids

Key = tuple[str, int]
_SPACE = re.compile(r"[^\S ]")


@dataclass
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(1, self.predicted + self.gold)

    def add(self, correct: int, predicted: int, gold: int) -> None:
        self.correct, self.predicted, self.gold = (
            self.correct + correct,
            self.predicted + predicted,
            self.gold + gold,
        )

    def report(self) -> dict[str, float]:
        """Rates are in percent."""
        rates = {"precision": self.predicted, "recall": self.gold}
        figures = {name: 100 * self.correct / max(1, total) for name, total in rates.items()} | {"f1": self.f1}
        return {name: round(figure, 2) for name, figure in figures.items()} | vars(self)


def score(gold: Iterable[Document], predicted: Iterable[Document], kind: str | None = None) -> dict[str, Counts]:
    """Counts for `span`; for `typed` if both sides have types in common; for `linked` if both have concept ids.

    With `kind`, only mentions of that type count, and predictions that have no type.
    A gold document without a prediction counts as all missed. Other predicted documents are ignored.
    """
    truth: dict[Key, list[Mention]] = defaultdict(list)
    for document in gold:
        truth[_key(document)] += document.mentions
    guesses = _guesses(predicted, truth)
    counts = {name: Counts() for name in ("span", "typed", "linked")}
    gold_types, guessed_types = set(), set()
    for key, mentions in truth.items():
        wanted = [m for m in mentions if not kind or m.type.lower() == kind.lower()]
        found = [m for m in guesses[key] if not kind or m.type.lower() in (kind.lower(), UNTYPED.lower())]
        gold_types |= {mention.type.lower() for mention in wanted}
        guessed_types |= {mention.type.lower() for mention in found}
        for name, identity in (("span", _span), ("typed", _typed_span)):
            right, given = set(map(identity, wanted)), set(map(identity, found))
            counts[name].add(len(right & given), len(given), len(right))
        counts["linked"].add(*_links(wanted, found))
    if gold_types.isdisjoint(guessed_types) or len(gold_types | guessed_types) == 1:
        del counts["typed"]
    if not (counts["linked"].gold and counts["linked"].predicted):
        del counts["linked"]
    return counts


def _key(document: Document) -> Key:
    """Corpora repeat ids, and formats differ in their white space."""
    return document.id, hash(_SPACE.sub(" ", document.text.rstrip()))


def _guesses(predicted: Iterable[Document], truth: dict[Key, list[Mention]]) -> dict[Key, list[Mention]]:
    ids = {name for name, _ in truth}
    guesses: dict[Key, list[Mention]] = defaultdict(list)
    for document in (document for document in predicted if document.id in ids):
        if (key := _key(document)) not in truth:
            raise InputError(
                f"Document {document.id} has one text in the gold file and another in the predictions, so "
                "their offsets cannot be compared. Annotate the gold file itself."
            )
        guesses[key] += document.mentions
    if not guesses:
        raise InputError("The predictions have none of the gold documents' ids. Annotate the gold file itself.")
    return guesses


def _span(mention: Mention) -> tuple[object, ...]:
    return mention.start, mention.end


def _typed_span(mention: Mention) -> tuple[object, ...]:
    return mention.start, mention.end, mention.type.lower()


def _links(wanted: list[Mention], found: list[Mention]) -> tuple[int, int, int]:
    """Standard counting: a right span with the wrong concept is both a false positive and a false negative.

    Where gold joins several ids, any one of them is right.
    """
    right, given = _concepts(wanted), _concepts(found)
    correct = sum(
        all(any(same_concept(guess, truth) for truth in right.get(span, [])) for guess in ids)
        for span, ids in given.items()
    )
    return correct, len(given), len(right)


def _concepts(mentions: list[Mention]) -> dict[Span, list[str]]:
    concepts: dict[Span, list[str]] = {}
    for mention in mentions:
        if ids := split_ids(mention.concept_id):
            concepts.setdefault((mention.start, mention.end), []).extend(ids)
    return concepts
