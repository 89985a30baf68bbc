"""Tells a file's format from its content and name, and reads it."""

from collections.abc import Callable, Iterable, Iterator

from ditrain import storage
from ditrain.documents import MAX_CHARACTERS, Document
from ditrain.errors import InputError
from ditrain.formats import chemdner, jsonl, medline, parquet, pubtator, xml
from ditrain.formats.streams import head, is_json, open_text, plain_name, suffix

Reader = Callable[[str], Iterator[Document]]
_KNOWN = "Medline XML, JSONL, PubTator, CHEMDNER, Parquet or plain text"


def reader_for(path: str) -> Reader:
    start, ending = head(path), suffix(path)
    root = xml.root_name(start)
    if root in medline.ROOTS:
        return medline.read
    if ending == "parquet" or start.startswith("PAR1\x15"):
        return parquet.read
    if is_json(path, start):
        return jsonl.read
    if ending == "pubtator" or pubtator.TITLE_LINE.search(start[:2000]):
        return pubtator.read
    if ".abstracts." in plain_name(path) and start.partition("\n")[0].count("\t") == 2:
        return chemdner.read
    if ending == "xml" or start.startswith(("<?xml", "<!DOCTYPE")):
        found = f"its root is <{root}>" if root else "it has no root element in UTF-8"
        raise InputError(f"{path} is not Medline XML: {found}. Give {_KNOWN}.")
    if "\0" in start or start.startswith(("%PDF", "PMID- ")) or ending in ("csv", "tsv"):
        raise InputError(f"{path} is not in a format that ditrain reads. Give {_KNOWN}, in UTF-8.")
    return _read_plain


def _read_plain(path: str) -> Iterator[Document]:
    with open_text(path, newline="") as file:
        name = plain_name(path)
        yield Document(name.rpartition(".")[0] or name, file.read(MAX_CHARACTERS + 1))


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
    files = storage.expand(paths)
    beside = {chemdner.annotations_of(file) for file in files if ".abstracts." in file}
    return [file for file in files if file not in beside]


def fingerprint(path: str) -> str:
    """Changes when the documents in a file do, its annotations in a second file included."""
    files = {path, chemdner.annotations_of(path)}
    return storage.digest([storage.fingerprint(file) for file in sorted(files) if storage.exists(file)])
