"""The one document type. Text is never altered; offsets count code points, end exclusive."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ditrain.errors import InputError

UNTYPED = "Entity"
MAX_CHARACTERS, BATCH_CHARACTERS = 20_000_000, 500_000

Span = tuple[int, int]


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    type: str = UNTYPED
    concept_id: str | None = None
    score: float | None = None
    """How sure the tagger is of the span; 1 for a dictionary match."""
    link_score: float | None = None
    """How sure the linker is of `concept_id`, or of NIL when there is none."""
    note: str | None = None
    """What the source file said besides: PubTator's seventh column, CHEMDNER's class."""

    def moved(self, span: Span, text: str) -> "Mention":
        """The same label on another span of a document's text."""
        return Mention(span[0], span[1], text[span[0] : span[1]], *self[3:])


@dataclass(slots=True)
class Document:
    id: str
    text: str
    title_length: int = 0
    """`text[:title_length]` is the title. One space follows it, then the abstract."""
    mentions: list[Mention] = field(default_factory=list)
    sentences: list[Span] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    """PubTator relation lines without their id, carried along unread."""

    @classmethod
    def titled(cls, id: str, title: str, body: str) -> "Document":
        return cls(id, f"{title} {body}" if title and body else title or body, len(title))

    @property
    def title(self) -> str:
        return self.text[: self.title_length]

    def mention(self, start: int, end: int, type: str = UNTYPED, concept_id: str | None = None) -> Mention:
        if not 0 <= start <= end <= len(self.text):
            raise InputError(f"Offsets {start}-{end} do not fit the {len(self.text)} characters of document {self.id}.")
        return Mention(start, end, self.text[start:end], type, concept_id)

    def _repr_html_(self) -> str:
        """Notebooks show this."""
        from ditrain.report.pages import template

        return template("document").render(document=self)


def without_overlaps(mentions: list[Mention]) -> list[Mention]:
    """Keeps the leftmost, then the longest, then the first listed."""
    kept: list[Mention] = []
    reach = 0
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if mention.start >= reach:
            kept.append(mention)
            reach = mention.end
    return kept


def batched(documents: Iterable[Document], characters: int = BATCH_CHARACTERS) -> Iterator[list[Document]]:
    """Groups documents into batches large enough for array code and small enough for the CPU's cache."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
