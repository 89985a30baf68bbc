"""Documents in the rows of a table: PubMed's CSV export, a spreadsheet of abstracts, or a list of mentions to link."""

import re
from collections.abc import Iterator

from ditrain.documents import UNTYPED, Document, Mention
from ditrain.errors import InputError
from ditrain.formats.checks import checked_mention
from ditrain.formats.tables import Header, headed_tables

FIRST_LINE = re.compile(r"(?i)(?:pm)?id([\t,;])(?:title|abstract|text)(?:\1|\r?\n)")
_HEADINGS = {
    "id": ["id", "pmid", "pubmedid", "documentid", "docid", "doi"],
    "title": ["title", "articletitle"],
    "text": ["text", "abstract", "abstracts", "abstracttext", "abstractnote", "sentence", "context", "body"],
    "mention": ["mention", "mentions"],
    "start": ["start"],
    "type": ["type"],
}


def read(path: str) -> Iterator[Document]:
    """Without an id, a row is named by its number."""
    if not (headed := headed_tables(path, lambda _, line: _header_roles(line))):
        raise InputError(f"{path} has no column named text, abstract, title or mention. Add a header with one.")
    tables = ((_columns(header), table.rows(header)) for table, header in headed)
    for number, (columns, (place, cells)) in enumerate(((each, row) for each, rows in tables for row in rows), 1):
        row = {
            role: next((cells[n] for n in places if "".join(cells[n : n + 1]).strip()), "")
            for role, places in columns.items()
        }
        name, document = (
            row["mention"].strip(),
            Document.titled(row["id"].strip() or str(number), row["title"], row["text"]),
        )
        start = (
            int(row["start"])
            if document.text and row["start"].strip().isdecimal()
            else _find(name, document.text or name)
        )
        if start < 0:
            raise InputError(f"{place}: the mention {name!r} is not in that row's text. Correct one of them.")
        if name:
            document.text = document.text or name
            mention = Mention(start, start + len(name), name, row["type"].strip() or UNTYPED)
            document.mentions = [checked_mention(document, mention, place)]
        yield document


def _find(mention: str, text: str) -> int:
    """Where it first stands as a whole word, or else at all."""
    whole = re.search(rf"(?<!\w){re.escape(mention)}(?!\w)", text) if mention else None
    return whole.start() if whole else text.find(mention)


def _columns(header: Header) -> dict[str, list[int]]:
    headings = header.headings
    return {role: [headings.index(name) for name in names if name in headings] for role, names in _HEADINGS.items()}


def _header_roles(line: Header) -> set[str]:
    roles = {role for role, places in _columns(line).items() if places}
    ours = "linkscore" in line.headings  # in ditrain's own table, `text` is only a mention's
    return roles if roles & {"title", "text", "mention"} and not ours else set()
