"""Tables for spreadsheets, such as that of mentions, one a row."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO

from ditrain.documents import Document, Mention
from ditrain.formats.tables import FORMULA_STARTS


def write(documents: Iterable[Document], file: TextIO, separator: str = "\t") -> None:
    rows = ((document.id, *mention[:-1]) for document in documents for mention in document.mentions)
    write_rows(("id", *Mention._fields[:-1]), rows, file, separator)


def write_rows(columns: Sequence[str], rows: Iterable[Iterable[object]], file: TextIO, separator: str) -> None:
    table = csv.writer(file, delimiter=separator, lineterminator="\n")
    table.writerow(columns)
    table.writerows(map(_inert, row) for row in rows)


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple(FORMULA_STARTS)) else value
