"""BioC, in XML and in JSON. A document's passages are laid at their offsets; relations are not kept."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO
from xml.etree.ElementTree import Element, SubElement, tostring

from pydantic import Field

from ditrain.documents import MAX_CHARACTERS, UNTYPED, Document, Mention
from ditrain.errors import InputError
from ditrain.formats import xml
from ditrain.formats.checks import checked_mention
from ditrain.formats.records import Record, parse_record
from ditrain.formats.streams import open_text

ROOT = "collection"
_JSON_KEY = re.compile(r'"(?:passages|documents|PubTator3)"\s*:\s*\[')
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Location(Record):
    offset: int
    length: int


class _Annotation(Record):
    infons: dict[str, Any] = Field(default_factory=dict)
    locations: list[_Location]
    text: str | None = None


class _Passage(Record):
    offset: int
    infons: dict[str, Any] = Field(default_factory=dict)
    text: str | None = None
    annotations: list[_Annotation] | None = None
    sentences: list["_Passage"] | None = None


class _Document(Record):
    id: str
    passages: list[_Passage]
    annotations: list[_Annotation] | None = None


def is_json(start: str) -> bool:
    """A JSONL record may have any other fields, but it has its text before them or beside them."""
    if not (re.match(r'(?:\[\s*)?\{\s*"', start) and (key := _JSON_KEY.search(start))):
        return False
    try:
        return "text" not in json.loads(start.partition("\n")[0])
    except json.JSONDecodeError:
        return '"text"' not in start[: key.start()]


def read_xml(path: str) -> Iterator[Document]:
    nodes = (node for root in xml.chunks(path, ("document",)) for node in root.children("document"))
    with xml.in_utf8(path):
        yield from _documents(map(_as_json, nodes), path)


def read_json(path: str) -> Iterator[Document]:
    """Collections or documents: one, a list, or one on each line."""
    with open_text(path) as file:
        text = file.read()
    return _documents((document for value in _values(text, path) for document in _unwrapped(value)), path)


def _values(text: str, path: str) -> Iterator[object]:
    end, decoder = 0, json.JSONDecoder()
    while start := re.compile(r"\S").search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: broken or cut-off JSON. Export it again.") from None
        yield value


def _unwrapped(value: Any) -> Iterator[Any]:
    inner = value.get("documents", value.get("PubTator3")) if isinstance(value, dict) else value
    yield from (each for item in inner for each in _unwrapped(item)) if isinstance(inner, list) else [value]


def _as_json(node: xml.Node) -> dict[str, object]:
    record: dict[str, Any] = {attribute.name(): attribute.value() for attribute in node.attributes()} | {"infons": {}}
    for child in node.children():
        if (name := child.name()) == "infon":
            record["infons"][child.attribute("key").value()] = xml.text_of(child)
        elif name in ("id", "offset", "text"):
            record[name] = xml.text_of(child)
        elif name in ("passage", "sentence", "annotation", "location"):
            record.setdefault(f"{name}s", []).append(_as_json(child))
    return record


def _documents(records: Iterable[Any], path: str) -> Iterator[Document]:
    for number, given in enumerate(records, 1):
        place = f"{path}, document {number}"
        record = parse_record(given, _Document, place, '{"id": "1", "passages": [{"offset": 0, "text": "Zinc"}]}')
        document, pieces, size = Document(record.id, ""), list[str](), 0
        placed = [(annotation, 0) for annotation in record.annotations or []]
        for passage in record.passages:
            starts = []
            for part in [passage] if passage.text else passage.sentences or []:
                starts.append(start := max(min(part.offset, MAX_CHARACTERS), size + bool(size)))
                pieces.append(" " * (start - size) + (part.text or ""))
                size += len(pieces[-1])
                if size > MAX_CHARACTERS:
                    raise InputError(f"{place} is over the limit of {MAX_CHARACTERS:,} characters. Check its offsets.")
                placed += [(each, start - part.offset) for each in part.annotations or [] if part is not passage]
            placed += [(each, starts[0] - passage.offset if starts else 0) for each in passage.annotations or []]
            if passage is record.passages[0] and passage.infons.get("type") in ("title", "front"):
                document.title_length = size
        document.text = "".join(pieces)
        document.mentions = [_mention(document, each, shift, place) for each, shift in placed if each.locations]
        yield document


def _mention(document: Document, annotation: _Annotation, shift: int, place: str) -> Mention:
    """One in several pieces becomes the span that covers them."""
    infons, places = {key.lower(): value for key, value in annotation.infons.items()}, annotation.locations
    start, end = min(each.offset for each in places), max(each.offset + each.length for each in places)
    concept = next(filter(None, map(infons.get, ("identifier", "concept_id", "mesh"))), None)
    text, kind = (annotation.text or "") * (len(places) == 1), str(infons.get("type") or UNTYPED)
    score, link_score = _number(infons.get("score")), _number(infons.get("link_score"))
    concept, note = (None if value is None else str(value) for value in (concept, infons.get("note")))
    return checked_mention(
        document, Mention(start + shift, end + shift, text, kind, concept, score, link_score, note), place
    )


def _number(value: object) -> float | None:
    return float(str(value)) if re.fullmatch(r"\d+(\.\d*)?(e-\d+)?", str(value)) else None


def _passages(document: Document) -> list[dict[str, Any]]:
    cut, text = document.title_length, document.text
    parts = [("title", 0, text[:cut]), ("abstract", cut + 1, text[cut + 1 :])] if cut else [("text", 0, text)]
    passages: list[dict[str, Any]] = [
        {"infons": {"type": kind}, "offset": offset, "text": part, "sentences": [], "annotations": [], "relations": []}
        for kind, offset, part in parts
    ]
    for number, m in enumerate(document.mentions):
        infons = {
            "type": m.type,
            "identifier": m.concept_id,
            "score": m.score,
            "link_score": m.link_score,
            "note": m.note,
        }
        passages[0 < cut < m.start]["annotations"].append(
            {
                "id": str(number),
                "infons": {key: str(value) for key, value in infons.items() if value is not None},
                "text": m.text,
                "locations": [{"offset": m.start, "length": m.end - m.start}],
            }
        )
    return passages


def write_json(documents: Iterable[Document], file: TextIO) -> None:
    file.write('{"source": "ditrain", "date": "", "key": "", "infons": {}, "documents": [')
    for number, document in enumerate(documents):
        record = {"id": document.id, "infons": {}, "passages": _passages(document), "annotations": [], "relations": []}
        file.write("," * bool(number) + "\n" + json.dumps(record, ensure_ascii=False))
    file.write("\n]}\n")


def write_xml(documents: Iterable[Document], file: TextIO) -> None:
    """A character that XML cannot hold becomes a space."""
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n<collection><source>ditrain</source><date/><key/>\n')
    for document in documents:
        element = _element("document", {"id": document.id, "passages": _passages(document)})
        file.write(_NOT_XML.sub(" ", tostring(element, "unicode")).replace("\r", "&#13;") + "\n")
    file.write("</collection>\n")


def _element(name: str, record: dict[str, Any]) -> Element:
    if name == "location":
        return Element(name, {key: str(value) for key, value in record.items()})
    element = Element(name, {"id": record.pop("id")} if name == "annotation" else {})
    for key, value in sorted(record.items(), key=lambda item: name == "annotation" and item[0] == "text"):
        if key == "infons":
            for infon, text in value.items():
                SubElement(element, "infon", key=infon).text = text
        elif isinstance(value, list):
            element.extend(_element(key[:-1], item) for item in value)
        else:
            SubElement(element, key).text = str(value)
    return element
