"""The sheets of an Excel workbook, as CSV."""

import csv
import datetime
import io
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ditrain import storage
from ditrain.errors import InputError

_MAX_UNPACKED = 2 << 30


def sheets_as_csv(path: str) -> dict[str, Callable[[], io.StringIO]]:
    """Those that are shown and not empty. A formula gives the value that was last saved."""
    data = io.BytesIO(storage.read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > _MAX_UNPACKED:
            raise InputError(f"{path} is over the limit of {_MAX_UNPACKED >> 30} GB unpacked. Save it as CSV.")
        book = openpyxl.load_workbook(data, read_only=True, data_only=True)
        sheets = {sheet.title: _as_csv(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError, TypeError, ValueError):
        raise InputError(f"{path} is not a whole xlsx workbook. Save it again, or as CSV.") from None
    return {name: partial(io.StringIO, text) for name, text in sheets.items() if text}


def _as_csv(sheet: Any) -> str:
    """Without its empty columns."""
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = [
        {n: _text(cell) for n, cell in enumerate(row) if cell is not None} for row in sheet.iter_rows(values_only=True)
    ]
    used, text = sorted({column for row in rows for column in row}), io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [row.get(column, "") for column in used] if row else [] for row in rows
    )
    return text.getvalue() if used else ""


def _text(value: object) -> str:
    return f"#DATE {value:%Y-%m-%d}" if isinstance(value, datetime.datetime) else unescape(str(value)).replace("\r", "")
