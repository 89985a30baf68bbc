"""A table of mentions, one a row, for spreadsheets."""

import csv
from collections.abc import Iterable
from typing import TextIO

from ditrain.documents import Document, Mention

_COLUMNS = Mention._fields[:-1]


def write(documents: Iterable[Document], file: TextIO) -> None:
    table = csv.writer(file, delimiter="\t", lineterminator="\n")
    table.writerow(["id", *_COLUMNS])
    for document in documents:
        table.writerows(map(_inert, [document.id, *mention[:-1]]) for mention in document.mentions)


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
