"""Reads one split of a gold corpus."""

from collections.abc import Iterable

from ditrain.documents import Document
from ditrain.errors import InputError
from ditrain.formats.reading import read_files
from ditrain.formats.streams import numbered_lines
from ditrain.settings.inputs import GoldSettings


def read_gold(split: GoldSettings) -> list[Document]:
    documents: Iterable[Document] = read_files(split.files)
    if split.ids:
        wanted = {line.strip() for _, line in numbered_lines(split.ids)}
        documents = (document for document in documents if document.id in wanted)
    kept, place = list(documents), ", ".join(split.files)
    if not kept:
        raise InputError(f"{place} has no documents{f' listed in {split.ids}' if split.ids else ''}. Check the path.")
    types = sorted({mention.type for document in kept for mention in document.mentions})
    if not types:
        raise InputError(f"{place} has no mentions, so it cannot be gold. Give an annotated file.")
    if split.type and split.type.lower() not in map(str.lower, types):
        raise InputError(f"{place} has no mentions of type {split.type!r}. Give one of: {', '.join(types)}.")
    for document in kept if split.type else []:
        document.mentions = [m for m in document.mentions if m.type.lower() == str(split.type).lower()]
    return kept
