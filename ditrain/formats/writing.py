"""Writes documents to one file or to standard output."""

import io
import sys
from collections.abc import Iterable

from xopen import xopen

from ditrain import storage
from ditrain.documents import Document
from ditrain.errors import InputError
from ditrain.formats import jsonl, parquet, pubtator, tsv
from ditrain.formats.streams import plain_name, suffix

_TEXT_WRITERS = {"jsonl": jsonl.write, "pubtator": pubtator.write, "tsv": tsv.write}
FORMATS = ("parquet", *_TEXT_WRITERS)


def format_for(out: str, asked: str | None) -> str:
    """The format asked for, else the one that the name ends in. A name without an ending is a folder."""
    chosen = (asked or ("jsonl" if out == "-" else "parquet" if is_dataset(out) else suffix(out))).lower()
    if chosen not in FORMATS:
        raise InputError(f"Cannot write the format {chosen!r}. Give --format, one of {', '.join(FORMATS)}.")
    if out == "-" and chosen == "parquet":
        raise InputError("Parquet cannot go to standard output. Give --out a path, or use --format jsonl.")
    return chosen


def is_dataset(out: str) -> bool:
    return out != "-" and (not suffix(out).isalpha() or storage.is_folder(out))


def write_file(documents: Iterable[Document], out: str, format: str) -> None:
    if out == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        _TEXT_WRITERS[format](documents, sys.stdout)
        return
    compression = out.rpartition(".")[2].lower() if not out.endswith(plain_name(out)) else None
    with storage.new_file(out) as draft:
        if format == "parquet":
            parquet.write(documents, draft)
            return
        with xopen(draft, "wt", format=compression, encoding="utf-8", newline="") as file:
            _TEXT_WRITERS[format](documents, file)
