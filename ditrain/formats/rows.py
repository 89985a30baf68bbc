"""Documents in the rows of a table: PubMed's CSV export, a spreadsheet of abstracts, or a list of mentions to link."""

import re
from collections.abc import Iterator

from ditrain.documents import UNTYPED, Document, Mention
from ditrain.errors import InputError
from ditrain.formats.checks import checked_mention
from ditrain.formats.tables import MISSING, Header, headed_tables, unspoilt

_HEADINGS = {
    "id": "id pmid pubmedid documentid docid doi",
    "title": "title articletitle",
    "text": "text abstract abstracts abstracttext abstractnote sentence context body fulltext",
    "mention": "mention mentions",
    "start": "start",
    "type": "type",
}
_VAGUE_HEADINGS = ("content", "summary")  # of a document's text, or as often of someone's notes


def is_header(line: str) -> bool:
    """For a file whose name does not say that it is a table."""
    header = Header(1, "", re.split("[\t,;]", line[:2000]), first=True)
    return len(_header_roles(header)) > 1 or header.headings == ["mention"]


def read(path: str) -> Iterator[Document]:
    """Without an id, a row is named by its number; among rows that have one, so that it cannot pass for theirs."""
    if not (headed := headed_tables(path, lambda _, line: _header_roles(line))):
        raise InputError(f"{path} has no column named text, abstract, title or mention. Add a header with one.")
    if "linkscore" in headed[0][1].headings:
        raise InputError(f"{path} is a table of mentions, without their documents. Write JSONL or Parquet instead.")
    tables = ((_columns(header), table.rows(header)) for table, header in headed)
    for number, (columns, (place, cells)) in enumerate(((each, row) for each, rows in tables for row in rows), 1):
        row = {
            role: next((cells[n] for n in places if "".join(cells[n : n + 1]).strip()), "")
            for role, places in columns.items()
        }
        name, given = unspoilt(row["mention"].strip(), place), row["start"].strip().removesuffix(".0")
        placed = name and given not in MISSING
        id = row["id"].strip() or (f"row-{number}" if columns["id"] else str(number))
        document = Document.titled(id, row["title"], row["text"])
        if placed and not given.isdecimal():
            raise InputError(f"{place}: start is {given!r}. Give a number of characters, or leave it empty.")
        start = int(given) if placed and document.text else _find(name, document.text or name)
        if start < 0:
            raise InputError(f"{place}: the mention {name!r} is not in that row's text. Correct one of them.")
        if name:
            document.text = document.text or name
            mention = Mention(start, start + len(name), name, row["type"].strip() or UNTYPED)
            document.mentions = [checked_mention(document, mention, place)]
        yield document


def _find(mention: str, text: str) -> int:
    """Where it first stands as a whole word, or else at all, or else in another case."""
    if not mention:
        return 0
    word = re.escape(mention)
    found = (re.search(pattern, text) for pattern in (rf"(?<!\w){word}(?!\w)", word, rf"(?i)(?<!\w){word}(?!\w)"))
    return next((match.start() for match in found if match), -1)


def _columns(header: Header) -> dict[str, list[int]]:
    headings = header.headings
    columns = {
        role: [headings.index(name) for name in names.split() if name in headings] for role, names in _HEADINGS.items()
    }
    if (columns["id"] or columns["title"]) and not (columns["text"] or columns["mention"]):
        columns["text"] = [headings.index(name) for name in _VAGUE_HEADINGS if name in headings]
    return columns


def _header_roles(line: Header) -> set[str]:
    roles = {role for role, places in _columns(line).items() if places}
    return roles if roles & {"title", "text", "mention"} else set()
