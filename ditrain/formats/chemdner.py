"""CHEMDNER: `NAME.abstracts.txt`, with `NAME.annotations.txt` beside it."""

from collections import defaultdict
from collections.abc import Iterator

from ditrain import storage
from ditrain.documents import Document, Mention
from ditrain.errors import InputError
from ditrain.formats.checks import checked_mention
from ditrain.formats.streams import numbered_lines


def annotations_of(path: str) -> str:
    return ".annotations.".join(path.rsplit(".abstracts.", 1))


def read(path: str) -> Iterator[Document]:
    annotations = defaultdict(list)
    if storage.exists(beside := annotations_of(path)):
        for place, (pmid, *columns) in _rows(beside, 6):
            annotations[pmid].append((place, columns))
    for _, (pmid, title, abstract) in _rows(path, 3):
        document = Document.titled(pmid, title, abstract)
        for place, (part, start, end, text, kind) in annotations[pmid]:
            if not (start.isdecimal() and end.isdecimal()):
                raise InputError(f"{place}: the offsets {start!r} and {end!r} must be numbers. Correct them.")
            shift = len(document.text) - len(abstract) if part == "A" else 0
            mention = Mention(int(start) + shift, int(end) + shift, text, "Chemical", note=kind)
            document.mentions.append(checked_mention(document, mention, place))
        document.mentions.sort()
        yield document


def _rows(path: str, width: int) -> Iterator[tuple[str, list[str]]]:
    for number, line in numbered_lines(path):
        place, columns = f"{path}, line {number}", line.split("\t")
        if len(columns) != width:
            raise InputError(f"{place} has {len(columns)} columns, not CHEMDNER's {width}. Is it cut off?")
        yield place, columns
