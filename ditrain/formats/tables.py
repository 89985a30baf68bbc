"""Tables as they are published and as people save them: any separator, a title above the header, or a workbook."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, tee
from typing import NamedTuple, TextIO

from ditrain.documents import MAX_CHARACTERS
from ditrain.errors import InputError
from ditrain.formats.streams import open_text, suffix

QUOTED = re.compile(r'"(?:[^"]|"")*"')
FORMULA_STARTS = "=+-@\t\r"
MISSING = {"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "NULL", "null"}
"""What people, R and pandas write for no id or number. As a name, each is itself."""
_SPOILT = re.compile(r"#(?:DATE |N/A|NAME\?|REF!|VALUE!)|\d\d?-(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$")
_HEADER_WITHIN, _MOST_NOTES, _MOST_LINES_IN_A_ROW = 100, 80, 10_000
_DISARMED = re.compile(f"^'(?=[{re.escape(FORMULA_STARTS)}])")
csv.field_size_limit(MAX_CHARACTERS)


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
        width, separator = len(header.cells), header.separator
        with self.open() as file:
            [lines] = tee(enumerate(islice(file, header.line, None), header.line + 1), 1)  # a copy can look ahead
            for number, line in lines:
                place = f"{self.place}, line {number}"
                if line.startswith("#") and header.cells[0].startswith("#") and line.count(separator) < width - 1:
                    continue
                if separator == "\t" and not (self.kind == "csv" and width == 1):
                    cells = _split_tabs(line, lines, width, place)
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
    """Each table under the line that has the most `roles`. Of a workbook, a short sheet without any holds notes."""
    headed, longest_headed, longest_other = [], 0, 0
    for table in tables_in(path):
        lines = list(table.possible_headers())
        header = max(lines, key=lambda line: (len(roles(table, line)), len(line.cells)), default=None)
        if header and roles(table, header):
            headed.append((table, header))
            longest_headed = max(longest_headed, len(lines))
        else:
            longest_other = max(longest_other, len(lines))
    kinds = {frozenset(roles(*pair)) for pair in headed}
    if len(kinds) > 1 or (headed and longest_other > min(longest_headed, _MOST_NOTES)):
        raise InputError(f"{path} has sheets with different headers. Keep one, or give all the same header.")
    return headed


def unspoilt(cell: str, place: str) -> str:
    """Refuses what a spreadsheet took for a date or a formula, as it does the gene SEPT2."""
    if _SPOILT.match(cell):
        raise InputError(f"{place}: a spreadsheet has turned a name into {cell}. Format it as text, and type it again.")
    return cell


def unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell


def _split_tabs(line: str, lines: Iterator[tuple[int, str]], width: int, place: str) -> list[str]:
    """Published TSV has no quoting, so a quote is text unless it wraps a whole cell, on one line or several."""
    cells = line.removesuffix("\n").split("\t")
    if cells[-1].startswith('"') and cells[-1].count('"') % 2:
        ahead = (more for _, more in islice(copy(lines), _MOST_LINES_IN_A_ROW))
        reader = csv.reader(chain([line], ahead), delimiter="\t", strict=True)
        with suppress(csv.Error):
            # A cell with a tab in it has more likely swallowed the next row.
            if len(row := next(reader)) == width and not any("\t" in cell for cell in row):
                list(islice(lines, reader.line_num - 1))
                return row
        if len(cells) < width:
            raise InputError(f"{place} ends inside a quoted cell. Save the table as CSV.")
    return list(map(unquoted, cells)) if '"' in line else cells


def _split_quoted(line: str, following: Iterator[str], separator: str, place: str) -> list[str]:
    """The reader takes more lines only while a quote is open."""
    try:
        return next(csv.reader(chain([line], following), delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error as error:
        raise InputError(f"{place}: {error}. Close the quote, or double one that is text.") from None
