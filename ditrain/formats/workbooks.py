"""The sheets of an Excel workbook, as CSV."""

import csv
import datetime
import io
import zipfile
from collections.abc import Callable
from functools import partial

import openpyxl

from ditrain import storage
from ditrain.errors import InputError

_MAX_UNPACKED = 2 << 30


def sheets_as_csv(path: str) -> dict[str, Callable[[], io.StringIO]]:
    """Those that are shown and not empty. A formula gives the value that was last saved."""
    data, sheets = io.BytesIO(storage.read_bytes(path)), {}
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > _MAX_UNPACKED:
            raise InputError(f"{path} is over the limit of {_MAX_UNPACKED >> 30} GB unpacked. Save it as CSV.")
        book = openpyxl.load_workbook(data, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError):
        raise InputError(f"{path} is not a whole xlsx workbook. Save it again, or as CSV.") from None
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        text = io.StringIO()
        sheet.reset_dimensions()  # some programs state them wrongly
        csv.writer(text, lineterminator="\n").writerows(map(_text, row) for row in sheet.iter_rows(values_only=True))
        if text.getvalue().strip(',"\n '):
            sheets[sheet.title] = text.getvalue()
    return {name: partial(io.StringIO, text) for name, text in sheets.items()}


def _text(value: object) -> str:
    return "" if value is None else f"{value:%Y-%m-%d}" if isinstance(value, datetime.datetime) else str(value)
