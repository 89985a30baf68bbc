"""A dictionary has the parts of a longer name, and so a network that learnt from it finds the parts."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ditrain.documents import Document, Mention, without_overlaps
from ditrain.matching.matcher import Matcher
from ditrain.text.abbreviations import find_abbreviations

_HANDEDNESS = re.compile(r"(?<![\w/-])(?:[DLdl]|DL|dl)-$")
_LIST_ENDS = (" and ", " or ", "/or ", "/")
_LIST = re.compile(r"(?<![\w-])((?:\w+, ){0,5}\w+)(?:,? (?:and|or|and/or) |/)$")
_WORD = re.compile(r"\w+")


def with_neighbours_joined(document: Document) -> list[Mention]:
    """`diclofenac sodium` is one mention. So are `L-dopa` and `phenylalanine hydroxylase (PAH) deficiency`."""
    text, joined, long_forms = document.text, list[Mention](), _long_forms(document)
    for mention in document.mentions:
        reach = joined[-1].end if joined else 0
        if joined and _are_neighbours(document, joined[-1], mention) and not _is_long_form(mention, long_forms):
            mention = _grown(mention, joined.pop().start, text)
        elif prefix := _HANDEDNESS.search(text, max(reach, mention.start - 3), mention.start):
            mention = _grown(mention, prefix.start(), text)
        elif mention.start - 1 in long_forms and mention.text.startswith("(") and ") " in mention.text:
            mention = _grown(mention, long_forms[mention.start - 1], text)
        joined.append(mention)
    return without_overlaps(joined)


def add_coordinations(documents: Sequence[Document], dictionary: Matcher) -> None:
    """`breast and ovarian cancer` is one mention, if the dictionary has `breast cancer` and not `breast`."""
    found = [(document, last, items) for document in documents for last, items in _lists(document)]
    listed = dictionary.listed(
        name for _, last, items in found for item in items for name in (item[0], _with_head(item, last))
    )
    for document, last, items in found:
        fits = (_with_head(item, last) in listed and item[0] not in listed for item in items)
        if count := len(list(takewhile(bool, fits))):
            document.mentions.append(_grown(last, items[count - 1].start(), document.text))
    for document in {id(document): document for document, _, _ in found}.values():
        document.mentions = without_overlaps(document.mentions)


def _lists(document: Document) -> Iterator[tuple[Mention, list[re.Match[str]]]]:
    """Each mention of several words that ends a list, and the list's other words, nearest first."""
    text = document.text
    lasts = [
        mention for mention in document.mentions if " " in mention.text and text.endswith(_LIST_ENDS, 0, mention.start)
    ]
    long_forms = _long_forms(document) if lasts else {}
    for last in lasts:
        match = _LIST.search(text, max(0, last.start - 100), last.start)
        if match and not _is_long_form(last, long_forms):
            yield last, list(_WORD.finditer(text, *match.span(1)))[::-1]


def _long_forms(document: Document) -> dict[int, int]:
    """Where each starts, by where it ends."""
    return {end: start for _, start, end in find_abbreviations(document)} if document.mentions else {}


def _is_long_form(mention: Mention, long_forms: dict[int, int]) -> bool:
    """What has an abbreviation of its own is a whole name."""
    return long_forms.get(mention.end, -1) >= mention.start


def _are_neighbours(document: Document, left: Mention, right: Mention) -> bool:
    spaced = right.start == left.end + 1 and document.text[left.end] == " " and left.end != document.title_length
    return spaced and left.type == right.type


def _with_head(item: re.Match[str], mention: Mention) -> str:
    return f"{item[0]} {mention.text.partition(' ')[2]}"


def _grown(mention: Mention, start: int, text: str) -> Mention:
    return mention.moved((start, mention.end), text)._replace(concept_id=None)
