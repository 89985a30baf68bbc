"""JSON Lines: one document a line."""

import json
from collections.abc import Iterable, Iterator
from typing import TextIO

from ditrain.documents import UNTYPED, Document, Mention
from ditrain.formats.checks import checked_mention
from ditrain.formats.records import Record, parse_record
from ditrain.formats.streams import numbered_lines


class _Mention(Record):
    start: int
    end: int
    text: str | None = None
    type: str | None = None
    concept_id: str | None = None
    score: float | None = None
    link_score: float | None = None
    note: str | None = None


class _Document(Record):
    id: str
    text: str | None
    title: str | None = None
    title_length: int = 0
    mentions: list[_Mention] | None = None
    relations: list[str] | None = None


def read(path: str) -> Iterator[Document]:
    return (checked_document(line, f"{path}, line {number}") for number, line in numbered_lines(path))


def checked_document(row: str | dict[str, object], place: str) -> Document:
    record = parse_record(row, _Document, place, '{"id": "1", "text": "Aspirin works."}')
    document = Document.titled(record.id, record.title or "", record.text or "")
    document.title_length = document.title_length or max(0, min(record.title_length, len(document.text)))
    document.relations = record.relations or []
    for given in record.mentions or []:
        mention = Mention(**{**dict(given), "text": given.text or "", "type": given.type or UNTYPED})
        document.mentions.append(checked_mention(document, mention, place))
    return document


def write(documents: Iterable[Document], file: TextIO) -> None:
    file.writelines(json.dumps(record_of(document), ensure_ascii=False) + "\n" for document in documents)


def record_of(document: Document) -> dict[str, object]:
    record: dict[str, object] = {"id": document.id, "text": document.text}
    if document.title_length:
        record["title_length"] = document.title_length
    record["mentions"] = [_fields(mention) for mention in document.mentions]
    if document.relations:
        record["relations"] = document.relations
    return record


def _fields(mention: Mention) -> dict[str, object]:
    optional = ("link_score", "note")
    return {key: value for key, value in mention._asdict().items() if value is not None or key not in optional}
