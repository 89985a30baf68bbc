"""Writes documents to one file, to a brat folder or to standard output."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TextIO

from xopen import xopen

from ditrain import storage
from ditrain.documents import Document
from ditrain.errors import InputError
from ditrain.formats import bioc, brat, conll, jsonl, parquet, pubtator, tsv
from ditrain.formats.streams import compression, suffix
from ditrain.report import pages

_TEXT_WRITERS: dict[str, Callable[[Iterable[Document], TextIO], None]] = {
    "jsonl": jsonl.write,
    "pubtator": pubtator.write,
    "bioc": bioc.write_xml,
    "bioc-json": bioc.write_json,
    "conll": conll.write,
    "tsv": tsv.write,
    "csv": partial(tsv.write, separator=","),
    "html": pages.write_documents,
}
FORMATS = ("parquet", "brat", *_TEXT_WRITERS)
_BY_ENDING = {"xml": "bioc", "json": "bioc-json"}


def format_for(out: str, asked: str | None) -> str:
    """The format asked for, else the one that the name ends in. A name without an ending is a folder."""
    named = "jsonl" if out == "-" else "parquet" if is_dataset(out) else _BY_ENDING.get(suffix(out), suffix(out))
    chosen = (asked or named).lower()
    if chosen not in FORMATS:
        raise InputError(f"Cannot write the format {chosen!r}. Give --format, one of {', '.join(FORMATS)}.")
    if out == "-" and chosen not in _TEXT_WRITERS:
        raise InputError(f"{chosen} cannot go to standard output. Give --out a path, or use --format jsonl.")
    return named if (chosen, named) == ("bioc", "bioc-json") else chosen


def is_dataset(out: str) -> bool:
    return out != "-" and (not suffix(out).isalpha() or storage.is_folder(out))


def write_file(documents: Iterable[Document], out: str, format: str) -> None:
    if format == "parquet":
        with storage.new_file(out) as draft:
            parquet.write(documents, draft)
    elif format == "brat":
        with storage.new_files(out) as draft:
            brat.write(documents, draft)
    else:
        with new_text(out) as file:
            _TEXT_WRITERS[format](documents, file)


@contextmanager
def new_text(out: str) -> Iterator[TextIO]:
    """Standard output for `-`. A file is compressed as its name says."""
    if out == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    encoding = "utf-8-sig" if suffix(out) == "csv" else "utf-8"  # or Excel garbles Greek letters
    with (
        storage.new_file(out) as draft,
        xopen(draft, "wt", format=compression(out), encoding=encoding, newline="") as file,
    ):
        yield file
