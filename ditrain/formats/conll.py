"""CoNLL: a token on each line with its label last, and an empty line after each sentence.

ditrain writes each token's start, end and concept between the two, and lays the tokens out by them when it reads.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import TextIO

from ditrain.documents import MAX_CHARACTERS, UNTYPED, Document, Mention, without_overlaps
from ditrain.errors import InputError
from ditrain.formats.streams import head, open_text, plain_name
from ditrain.text.sentences import Sentences

_DOCSTART = "-DOCSTART-"
_LABEL = re.compile(r"O|([BIESLU])(?:-(.+))?")
Row = tuple[str, list[str]]
"""Its place, and its columns: none at a sentence's end."""


def is_conll(start: str) -> bool:
    """Prose can end a line in `L-dopa`, but not every line in a label, in even columns, with an O among them."""
    rows = [columns for line in start.splitlines()[:-1][:40] if (columns := _columns(line))]
    labelled = all(len(row) == len(rows[0]) > 1 and _LABEL.fullmatch(row[-1]) for row in rows)
    return start.startswith(_DOCSTART) or (labelled and len(rows) > 2 and any(row[-1] == "O" for row in rows))


def _columns(line: str) -> list[str]:
    return line.strip().split("\t") if "\t" in line.strip() else line.split()


def read(path: str) -> Iterator[Document]:
    """Without `-DOCSTART-`, each sentence is a document."""
    start, stem = head(path), plain_name(path).rpartition(".")[0]
    first_rows = [row for row in map(_columns, start.splitlines()[:200]) if row and row[0] != _DOCSTART]
    marked, numbered = _DOCSTART in start, all(len(row) > 2 and row[0].isdecimal() for row in first_rows)
    name, rows, count = "", list[Row](), 0
    with open_text(path) as file:
        for number, line in enumerate(chain(file, [_DOCSTART]), 1):
            columns = _columns(line)
            if columns[:1] != [_DOCSTART] and (columns or marked):
                rows.append((f"{path}, line {number}", columns))
                continue
            if name or any(columns for _, columns in rows):
                yield _document(name or f"{stem}-{(count := count + 1)}", rows, bool(name), numbered and not name)
            name, rows = columns[1] if len(columns) == 5 and columns[2:] == ["-", "-", "O"] else "", []


def _document(name: str, rows: list[Row], ours: bool, numbered: bool) -> Document:
    pieces, size, gap, spans, open_type = [], 0, "", list[Mention](), None
    for place, columns in rows:
        if not columns:
            gap, open_type = "\n\n" * bool(size), None
            continue
        if len(columns) < 2 or not (label := _LABEL.fullmatch(columns[-1])):
            raise InputError(f"{place} does not end in a label. Write the token first, and O, B-Type or I-Type last.")
        token, concept = columns[numbered], "-"
        if ours and len(columns) == 5 and columns[1].isdecimal() and size <= int(columns[1]) <= MAX_CHARACTERS:
            gap, concept = (gap or " ")[0] * (int(columns[1]) - size), columns[3]
        pieces += [gap, token]
        size, gap, kind = size + len(gap) + len(token), " ", label[1] and (label[2] or UNTYPED)
        if kind and kind == open_type and label[1] in "IEL":
            spans[-1] = spans[-1]._replace(end=size)
        elif kind:
            spans.append(Mention(size - len(token), size, "", kind, None if concept == "-" else concept))
        open_type = kind if kind and label[1] in "BI" else None
    text = "".join(pieces)
    return Document(name, text, mentions=[span.moved(span[:2], text) for span in spans])


def write(documents: Iterable[Document], file: TextIO) -> None:
    """Of mentions that overlap, only the first and longest can be written."""
    for document in documents:
        sentences, mentions = Sentences.split([document]), without_overlaps(document.mentions)
        tokens, openings = sentences.tokens, set(sentences.starts.tolist())
        edges = {edge for mention in mentions for edge in mention[:2]}
        lines, pending = [f"{_DOCSTART}\t{' '.join(document.id.split())}\t-\t-\tO"], mentions[::-1]
        current: Mention | None = None
        for first, last in zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True):
            for start, end in pairwise([first, *(edge for edge in range(first + 1, last) if edge in edges), last]):
                while pending and pending[-1].end <= start:
                    pending.pop()
                previous, current = current, pending[-1] if pending and pending[-1].start <= start else None
                continues = current is not None and current is previous
                lines += [""] * (start in openings and not continues)
                label = f"{current.concept_id or '-'}\t{'BI'[continues]}-{current.type}" if current else "-\tO"
                lines.append(f"{document.text[start:end]}\t{start}\t{end}\t{label}")
        file.write("\n".join(lines) + "\n\n")
