"""PubTator: title and abstract lines, then tab-separated mentions and relations."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from ditrain.documents import Document, Mention
from ditrain.errors import InputError
from ditrain.formats.checks import checked_mention
from ditrain.formats.streams import numbered_lines

# Prose has |t| too, so an id that is not one plain word must start the next line as well.
TITLE_LINE = re.compile(r"^[\w.:/-]+\|t\||^([^|\t\n]+)\|t\|.*\n\1[|\t]", re.MULTILINE)
_PASSAGE = re.compile(r"([^|\t\n]+)\|([ta])\|(.*)")
_ONE_LINE = str.maketrans(dict.fromkeys("\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", " "))


def read(path: str) -> Iterator[Document]:
    document = None
    for number, line in numbered_lines(path):
        place = f"{path}, line {number}"
        passage = _PASSAGE.match(line)
        if passage and passage[2] == "t":
            if document:
                yield document
            document = Document.titled(passage[1], passage[3], "")
        elif not document and line.startswith("#"):
            continue
        elif not document or (passage[1] if passage else line.partition("\t")[0]) != document.id:
            raise InputError(f"{place} belongs to no document. Put it under a line 'ID|t|title' with its id.")
        elif passage:
            # Offsets count the space even after an empty title.
            document.text += f" {passage[3]}" if passage[3] else ""
        else:
            _annotate(document, line.split("\t")[1:], place)
    if document:
        yield document


def _annotate(document: Document, columns: list[str], place: str) -> None:
    if len(columns) >= 3 and columns[0][:1].isalpha():
        document.relations.append("\t".join(columns))
        return
    if len(columns) < 4 or not (columns[0].isdecimal() and columns[1].isdecimal()):
        raise InputError(f"{place} is cut off or malformed. A mention needs an id, two whole numbers, text and type.")
    start, end, text, kind, concept, *rest = *columns, ""
    note = "\t".join(rest).strip() or None
    mention = Mention(int(start), int(end), text, kind, concept.strip() or None, note=note)
    document.mentions.append(checked_mention(document, mention, place))


def write(documents: Iterable[Document], file: TextIO) -> None:
    for document in documents:
        name, text = document.id.translate(_ONE_LINE).replace("|", "_"), document.text.translate(_ONE_LINE)
        # Without a title, all goes on the title line: that keeps the offsets.
        cut = document.title_length or (0 if text.startswith(" ") else len(text))
        lines = [f"{name}|t|{text[:cut]}", f"{name}|a|{text[cut + 1 :]}"]
        for start, end, _, kind, concept, _, _, note in document.mentions:
            columns = [name, start, end, text[start:end], kind, concept or "", *([note] if note else [])]
            lines.append("\t".join(map(str, columns)))
        lines += [f"{name}\t{relation}" for relation in document.relations]
        file.write("\n".join(lines) + "\n\n")
