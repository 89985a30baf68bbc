"""The MEDLINE text format, which PubMed saves as `.nbib` and as "PubMed" format."""

import re
from collections.abc import Iterator

from ditrain.documents import Document
from ditrain.errors import InputError
from ditrain.formats.streams import numbered_lines

FIRST_LINE = re.compile(r"^PMID- *\d+\s*\n[A-Z ]{4}- ", re.MULTILINE)
_FIELD = re.compile(r"([A-Z][A-Z ]{3})-(?: |$)")


def read(path: str) -> Iterator[Document]:
    record: dict[str, list[str]] = {}
    lines: list[str] = []
    for number, line in numbered_lines(path):
        if field := _FIELD.match(line):
            if (tag := field[1].strip()) == "PMID" and record:
                yield _document(record)
                record = {}
            lines = record.setdefault(tag, []) if record or tag == "PMID" else []
            lines.append(line[field.end() :].strip())
        elif line[0].isspace():
            lines.append(line.strip())
        elif record:
            raise InputError(f"{path}, line {number} is not a MEDLINE field, nor indented under one. Export it again.")
    if record:
        yield _document(record)


def _document(record: dict[str, list[str]]) -> Document:
    title = record.get("TI") or record.get("TT") or record.get("BTI", [])
    return Document.titled(record["PMID"][0], " ".join(title), " ".join(record.get("AB", [])))
