"""Plain text, and brat's standoff: `NAME.txt`, with its mentions in `NAME.ann` beside it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ditrain import storage
from ditrain.documents import MAX_CHARACTERS, Document, Mention
from ditrain.errors import InputError
from ditrain.formats.checks import checked_mention
from ditrain.formats.streams import numbered_lines, open_text, plain_name

_SPAN = re.compile(r"(T\w+)\t(\S+) (\d+ \d+(?:;\d+ \d+)*)\t(.*)")
_CONCEPT = re.compile(r"N\w+\t\S+ (T\w+) ([^\t]+)")
_NO_PREFIX = "ID:"  # brat wants a resource before each id


def annotations_of(path: str) -> str:
    return re.sub(r"\.txt$", ".ann", path)


def read(path: str) -> Iterator[Document]:
    with open_text(path, newline="") as file:
        name = plain_name(path)
        document = Document(name.rpartition(".")[0] or name, file.read(MAX_CHARACTERS + 1))
    if (beside := annotations_of(path)) != path and storage.exists(beside):
        document.mentions = sorted(_mentions(document, beside), key=lambda mention: mention[:2])
    yield document


def _mentions(document: Document, path: str) -> Iterator[Mention]:
    """One in several pieces becomes the span that covers them. Relations and events are not kept."""
    lines, concepts = list(numbered_lines(path)), dict[str, list[str]]()
    for concept in filter(None, (_CONCEPT.match(line) for _, line in lines)):
        concepts.setdefault(concept[1], []).append(concept[2].strip().removeprefix(_NO_PREFIX))
    for number, line in lines:
        if span := _SPAN.match(line):
            edges, ids = list(map(int, re.split("[ ;]", span[3]))), "|".join(concepts.get(span[1], []))
            mention = Mention(min(edges), max(edges), span[4] * (len(edges) == 2), span[2], ids or None)
            yield checked_mention(document, mention, f"{path}, line {number}")
        elif line.startswith("T"):
            raise InputError(f"{path}, line {number} is cut off or malformed. Write T1<tab>Type 0 4<tab>text.")


def write(documents: Iterable[Document], folder: Path) -> None:
    taken: set[str] = set()
    for document in documents:
        name = re.sub(r"[^\w-]", "-", document.id, flags=re.ASCII).lstrip("_")[:100] or "document"
        while name.lower() in taken or name.lower().startswith("readme"):  # a folder's README is not read
            name = f"{len(taken)}-{name}"
        taken.add(name.lower())
        (folder / f"{name}.txt").write_text(document.text, "utf-8", newline="")
        (folder / f"{name}.ann").write_text("".join(_lines(document)), "utf-8", newline="")


def _lines(document: Document) -> Iterator[str]:
    for number, m in enumerate(document.mentions, 1):
        text = re.sub(r"\s", " ", m.text)
        yield f"T{number}\t{'_'.join(m.type.split())} {m.start} {m.end}\t{text}\n"
        if m.concept_id:
            yield f"N{number}\tReference T{number} {_NO_PREFIX * (':' not in m.concept_id)}{m.concept_id}\t{text}\n"
