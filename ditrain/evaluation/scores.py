"""Exact-span and linking precision, recall and F1, on character offsets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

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
    documents: list[tuple[int, int, int]] = field(default_factory=list, compare=False)
    """The same three counts for each."""

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(1, self.predicted + self.gold)

    def add(self, correct: int, predicted: int, gold: int) -> None:
        self.correct += correct
        self.predicted += predicted
        self.gold += gold
        self.documents.append((correct, predicted, gold))

    def report(self) -> dict[str, float]:
        """Rates are in percent."""
        rates = {"precision": self.predicted, "recall": self.gold}
        figures = {name: 100 * self.correct / max(1, total) for name, total in rates.items()} | {"f1": self.f1}
        counts = {"correct": self.correct, "predicted": self.predicted, "gold": self.gold}
        return {name: round(figure, 2) for name, figure in figures.items()} | counts


def score(
    gold: Iterable[Document], predicted: Iterable[Document], kind: str | None = None, as_medlinker: bool = False
) -> dict[str, Counts]:
    """Counts for `span`; for `typed` if both sides have types in common; for `linked` if both have concept ids.

    With `kind`, only mentions of that type count, and predictions that have no type.
    `as_medlinker` adds `medlinker`, where a right span with the wrong concept is no false negative.
    A gold document without a prediction counts as all missed. Other predicted documents are ignored.
    """
    truth: dict[Key, list[Mention]] = defaultdict(list)
    for document in gold:
        truth[_key(document)] += document.mentions
    guesses = _guesses(predicted, truth)
    counts = {name: Counts() for name in ("span", "typed", "linked", "medlinker")}
    gold_types, guessed_types = set(), set()
    for key, mentions in truth.items():
        wanted = [m for m in mentions if not kind or m.type.lower() == kind.lower()]
        found = predictions_of(kind, guesses[key])
        gold_types |= {mention.type.lower() for mention in wanted}
        guessed_types |= {mention.type.lower() for mention in found}
        for name, identity in (("span", _span), ("typed", _typed_span)):
            right, given = set(map(identity, wanted)), set(map(identity, found))
            counts[name].add(len(right & given), len(given), len(right))
        correct, wrong, stray, missed = _links(wanted, found)
        counts["linked"].add(correct, correct + wrong + stray, correct + wrong + missed)
        counts["medlinker"].add(correct, correct + wrong + stray, correct + missed)
    if gold_types.isdisjoint(guessed_types) or len(gold_types | guessed_types) == 1:
        del counts["typed"]
    if not (counts["linked"].gold and counts["linked"].predicted):
        del counts["linked"]
    if not (as_medlinker and "linked" in counts):
        del counts["medlinker"]
    return counts


def predictions_of(kind: str | None, mentions: list[Mention]) -> list[Mention]:
    return [m for m in mentions if not kind or m.type.lower() in (kind.lower(), UNTYPED.lower())]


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


def is_right_link(given: list[str], wanted: list[str]) -> bool:
    """Where gold joins several ids, any of them is right, but each that is given must be."""
    return bool(given) and all(any(same_concept(guess, truth) for truth in wanted) for guess in given)


def _links(wanted: list[Mention], found: list[Mention]) -> tuple[int, int, int, int]:
    """The right links, the right spans with a wrong concept, the other predictions, and the other gold mentions."""
    right, given = _concepts(wanted), _concepts(found)
    correct = sum(is_right_link(ids, right.get(span, [])) for span, ids in given.items())
    shared = len(right.keys() & given.keys())
    return correct, shared - correct, len(given) - shared, len(right) - shared


def _concepts(mentions: list[Mention]) -> dict[Span, list[str]]:
    concepts: dict[Span, list[str]] = {}
    for mention in mentions:
        if ids := split_ids(mention.concept_id):
            concepts.setdefault((mention.start, mention.end), []).extend(ids)
    return concepts
