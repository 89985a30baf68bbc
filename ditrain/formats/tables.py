"""Tables as they are published and as people save them: any separator, a title above the header, or a workbook."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TextIO

from ditrain.documents import MAX_CHARACTERS
from ditrain.errors import InputError
from ditrain.formats.streams import open_text, suffix

QUOTED = re.compile(r'"(?:[^"]|"")*"')
FORMULA_STARTS = "=+-@\t\r"
_HEADER_WITHIN = 100
_DISARMED = re.compile(f"^'(?=[{re.escape(FORMULA_STARTS)}])")


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    first: bool
    """Whether nothing stands above it."""

    @property
    def headings(self) -> list[str]:
        return [re.sub(r'[\s_"#-]', "", cell.lower()) for cell in self.cells]


@dataclass(frozen=True)
class Table:
    place: str
    open: Callable[[], AbstractContextManager[TextIO]]
    kind: str
    """The ending of its file's name."""

    def possible_headers(self) -> Iterator[Header]:
        with self.open() as file:
            lines = list(islice(file, _HEADER_WITHIN))
        filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t\n,;")]
        for number, line in filled:
            separator = max("\t,;|", key=line.count)
            yield Header(number, separator, line.split(separator), number == filled[0][0])

    def rows(self, header: Header) -> Iterator[tuple[str, list[str]]]:
        """The place and the cells of each row that has any. A commented header has comments under it too."""
        width, separator = len(header.cells), header.separator
        with self.open() as file:
            lines = enumerate(islice(file, header.line, None), header.line + 1)
            for number, line in lines:
                place = f"{self.place}, line {number}"
                if line.startswith("#") and header.cells[0].startswith("#"):
                    continue
                if separator == "\t":
                    cells = _split_tabs(line, width, place)
                else:
                    cells = _split_quoted(line, (more for _, more in lines), separator, place)
                if not line.endswith("\n") and len(cells) < width and line.strip():
                    raise InputError(
                        f"{place} is cut off: it has {len(cells)} of {width} cells. Download or save the file again."
                    )
                if any(map(str.strip, cells[width:])):
                    raise InputError(
                        f"{place} has {len(cells)} cells, but the header has {width}. "
                        f"Put quotes around a cell that holds {separator!r}."
                    )
                if any(map(str.strip, cells)):
                    yield place, [_DISARMED.sub("", cell) for cell in cells] if "'" in line else cells


def tables_in(path: str) -> list[Table]:
    if suffix(path) != "xlsx":
        return [Table(path, partial(open_text, path), suffix(path))]
    from ditrain.formats.workbooks import sheets_as_csv  # openpyxl is slow to import

    return [Table(f"{path}, sheet {name!r}", opener, "csv") for name, opener in sheets_as_csv(path).items()]


def unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell


def _split_tabs(line: str, width: int, place: str) -> list[str]:
    """Published TSV has no quoting, so a quote is text unless it wraps the whole cell."""
    cells = line.removesuffix("\n").split("\t")
    if len(cells) < width and cells[-1].startswith('"') and cells[-1].count('"') % 2:
        raise InputError(f"{place} ends inside a quoted cell. Save the table as CSV.")
    return list(map(unquoted, cells)) if '"' in line else cells


def _split_quoted(line: str, following: Iterator[str], separator: str, place: str) -> list[str]:
    """The reader takes more lines only while a quote is open."""
    csv.field_size_limit(MAX_CHARACTERS)
    try:
        return next(csv.reader(chain([line], following), delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error as error:
        raise InputError(f"{place}: {error}. Close the quote, or double one that is text.") from None
