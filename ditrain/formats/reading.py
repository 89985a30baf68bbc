"""Tells a file's format from its content and name, and reads it."""

from collections.abc import Callable, Iterable, Iterator

from ditrain import listing, storage
from ditrain.documents import MAX_CHARACTERS, Document
from ditrain.errors import InputError
from ditrain.formats import bioc, brat, chemdner, conll, jsonl, medline, nbib, parquet, pubtator, rows, xml
from ditrain.formats.streams import compression, head, is_json, plain_name, suffix

Reader = Callable[[str], Iterator[Document]]
_KNOWN = "Medline XML or text, JSONL, PubTator, BioC, brat, CoNLL, CHEMDNER, Parquet, a table or plain text"
_NOT_TEXT = ("%PDF", "{\\rtf", "TY  - ")


def reader_for(path: str) -> Reader:
    start, ending = head(path), suffix(path)
    root, first_line = xml.root_name(start), start.partition("\n")[0]
    if path.endswith(".txt") and storage.exists(brat.annotations_of(path)):
        return brat.read
    if root in medline.ROOTS:
        return medline.read
    if root == bioc.ROOT and "<record" not in start:  # MARC has the same root
        return bioc.read_xml
    if ending == "parquet" or start.startswith("PAR1\x15"):
        return parquet.read
    if bioc.is_json(start):
        return bioc.read_json
    if is_json(path, start):
        return jsonl.read
    if ending == "pubtator" or pubtator.TITLE_LINE.search(start[:2000]):
        return pubtator.read
    if nbib.FIRST_LINE.search(start[:2000]):
        return nbib.read
    if ".abstracts." in plain_name(path) and first_line.count("\t") == 2:
        return chemdner.read
    if ending in ("conll", "iob", "bio") or (ending != "csv" and conll.is_conll(start)):
        return conll.read
    if ending == "xml" or start.startswith(("<?xml", "<!DOCTYPE")):
        found = f"its root is <{root}>" if root else "it has no root element in UTF-8"
        raise InputError(f"{path} is not Medline XML or BioC: {found}. Give {_KNOWN}.")
    if ending != "xlsx" and ("\0" in start or start.startswith(_NOT_TEXT) or ending in ("ann", "nbib")):
        raise InputError(f"{path} is not in a format that ditrain reads. Give {_KNOWN}, in UTF-8.")
    return rows.read if ending in ("csv", "tsv", "xlsx") or rows.is_header(first_line) else brat.read


def read_file(path: str, ledger: medline.Ledger | None = None) -> Iterator[Document]:
    """Every document in a file. A Medline file notes its versions and deletions in `ledger`."""
    reader = reader_for(path)
    for document in medline.read(path, ledger) if reader is medline.read else reader(path):
        if len(document.text) > MAX_CHARACTERS:
            raise InputError(
                f"{path}: document {document.id} is over the limit of {MAX_CHARACTERS:,} characters. "
                "Split it, for example into JSONL records."
            )
        yield document


def read_files(paths: Iterable[str]) -> Iterator[Document]:
    for path in document_files(paths):
        yield from read_file(path)


def document_files(paths: Iterable[str]) -> list[str]:
    """The files that paths stand for, less those that only annotate another of them."""
    files = listing.expand(paths)
    beside = {other for file in files for other in _beside(file)}
    in_brat = any(file.endswith(".ann") for file in files)  # its folders hold its settings too
    return [file for file in files if file not in beside and not (in_brat and file.endswith(".conf"))]


def _beside(path: str) -> set[str]:
    """Where a second file with its annotations would be."""
    return {chemdner.annotations_of(path), brat.annotations_of(path)} - {path}


def text_size(path: str) -> int:
    """About how many characters its documents have. Compression saves three quarters, and XML's markup spends them."""
    packed = compression(path) or suffix(path) == "parquet"
    return int(storage.info(path).size) * (4 if packed else 1) // (4 if suffix(path) == "xml" else 1)


def fingerprint(path: str) -> str:
    """Changes when the documents in a file do, its annotations in a second file included."""
    files = {path, *_beside(path)}
    return storage.digest([listing.fingerprint(file) for file in sorted(files) if storage.exists(file)])
