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
SPOILT = ("#DATE ", "#N/A", "#NAME?", "#REF!", "#VALUE!")
"""How a cell starts that a spreadsheet took for a date or a formula."""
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
        filled = [number for number, line in enumerate(lines) if line.strip(" \t\n,;")]
        for number in filled:
            wraps = self.kind == "csv" and lines[number].count('"') % 2
            line = "".join(lines[number : number + 3]) if wraps else lines[number]
            separator = max("\t,;|", key=QUOTED.sub("", line).partition("\n")[0].count)
            reader = csv.reader(line.splitlines(True), delimiter=separator, skipinitialspace=True)
            cells = line.split("\t") if separator == "\t" and not wraps else next(reader)
            yield Header(number + max(1, reader.line_num), separator, cells, number == filled[0])

    def rows(self, header: Header) -> Iterator[tuple[str, list[str]]]:
        """The place and the cells of each row that has any. A commented header has comments under it too."""
        width, separator, is_open = len(header.cells), header.separator, False
        with self.open() as file:
            lines = enumerate(islice(file, header.line, None), header.line + 1)
            for number, line in lines:
                place = f"{self.place}, line {number}"
                if line.startswith("#") and header.cells[0].startswith("#") and line.count(separator) < width - 1:
                    continue
                if separator == "\t" and not (self.kind == "csv" and width == 1):
                    # Published TSV has no quoting, so a quote is text unless it wraps the whole cell.
                    was_open, cells = is_open, line.removesuffix("\n").split("\t")
                    is_open = cells[-1].startswith('"') and cells[-1].count('"') % 2 == 1
                    if len(cells) < width and (is_open or (was_open and cells[0].endswith('"'))):
                        raise InputError(f"{place} ends inside a quoted cell. Save the table as CSV.")
                    cells = list(map(unquoted, cells)) if '"' in line else cells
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


def headed_tables(path: str, roles: Callable[[Table, Header], set[str]]) -> list[tuple[Table, Header]]:
    """Each table under the line that has the most `roles`. Of a workbook, a shorter sheet without any holds notes."""
    found = [
        (table, len(lines), max(lines, key=lambda line: (len(roles(table, line)), len(line.cells))))
        for table in tables_in(path)
        if (lines := list(table.possible_headers()))
    ]
    headed = [(table, header) for table, _, header in found if roles(table, header)]
    longest = max(found, key=lambda each: (each[1], bool(roles(each[0], each[2]))), default=None)
    if (
        longest
        and len(found) > 1
        and (len({frozenset(roles(*pair)) for pair in headed}) != 1 or not roles(longest[0], longest[2]))
    ):
        raise InputError(f"{path} has sheets with different headers. Keep one, or give all the same header.")
    return headed


def unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell


def _split_quoted(line: str, following: Iterator[str], separator: str, place: str) -> list[str]:
    """The reader takes more lines only while a quote is open."""
    csv.field_size_limit(MAX_CHARACTERS)
    try:
        return next(csv.reader(chain([line], following), delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error as error:
        raise InputError(f"{place}: {error}. Close the quote, or double one that is text.") from None
