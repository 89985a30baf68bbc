"""Documents in the rows of a table: PubMed's CSV export, a spreadsheet of abstracts, or a list of mentions to link."""

import re
from collections.abc import Iterator

from ditrain.documents import UNTYPED, Document
from ditrain.errors import InputError
from ditrain.formats.tables import Header, tables_in

_HEADINGS = {
    "id": ["id", "pmid", "pubmedid", "documentid", "docid", "doi"],
    "title": ["title", "articletitle"],
    "text": ["text", "abstract", "abstractnote", "sentence", "context", "body"],
    "mention": ["mention", "mentions"],
    "type": ["type"],
}


def read(path: str) -> Iterator[Document]:
    """Without an id, a row is named by its number."""
    headed = [(table, next(filter(_is_header, table.possible_headers()), None)) for table in tables_in(path)]
    if not any(header for _, header in headed):
        raise InputError(f"{path} has no column named text, abstract, title or mention. Add a header with one.")
    rows = ((_columns(header), row) for table, header in headed if header for row in table.rows(header))
    for number, (columns, (place, cells)) in enumerate(rows, 1):
        row = dict.fromkeys(_HEADINGS, "") | {role: cells[n] for role, n in columns.items() if n < len(cells)}
        mention = row["mention"].strip()
        document = Document.titled(row["id"].strip() or str(number), row["title"], row["text"])
        document.text = document.text or mention
        if (start := _find(mention, document.text)) < 0:
            raise InputError(f"{place}: the mention {mention!r} is not in that row's text. Correct one of them.")
        if mention:
            document.mentions = [document.mention(start, start + len(mention), row["type"].strip() or UNTYPED)]
        yield document


def _find(mention: str, text: str) -> int:
    """Where it first stands as a whole word, or else at all."""
    whole = re.search(rf"(?<!\w){re.escape(mention)}(?!\w)", text) if mention else None
    return whole.start() if whole else text.find(mention)


def _columns(header: Header) -> dict[str, int]:
    headings = header.headings
    found = {role: next((name for name in names if name in headings), None) for role, names in _HEADINGS.items()}
    return {role: headings.index(name) for role, name in found.items() if name}


def _is_header(header: Header) -> bool:
    columns = _columns(header)
    if {"start", "end", "conceptid"} <= set(header.headings):  # ditrain's own table, whose `text` is a mention's
        return False
    return not columns.keys().isdisjoint({"title", "text", "mention"})
