"""A dictionary has the parts of a longer name, and so a network that learnt from it finds the parts."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ditrain.documents import Document, Mention
from ditrain.matching.matcher import Matcher
from ditrain.text.abbreviations import find_abbreviations, without_overlaps

_LIST_ENDS = (" and ", " or ", "/or ", "/")
_LIST = re.compile(r"(?<![\w-])((?:\w+, ){0,5}\w+)(?:,? (?:and|or|and/or) |/)$")


def with_neighbours_joined(document: Document) -> list[Mention]:
    """`diclofenac sodium` is one mention, and so is `cholesteryl ester transfer protein (CETP) deficiency`."""
    text, joined = document.text, list[Mention]()
    for mention in document.mentions:
        if joined and _are_neighbours(document, joined[-1], mention):
            mention = _grown(mention, joined.pop().start, text)
        joined.append(mention)
    if cut := [mention for mention in joined if mention.text.startswith("(") and ") " in mention.text]:
        long_forms = {end + 1: start for _, start, end in find_abbreviations(document)}
        joined += [_grown(mention, long_forms[mention.start], text) for mention in cut if mention.start in long_forms]
    return without_overlaps(joined)


def _are_neighbours(document: Document, left: Mention, right: Mention) -> bool:
    spaced = right.start == left.end + 1 and document.text[left.end] == " " and left.end != document.title_length
    return spaced and left.type == right.type


def add_coordinations(documents: Sequence[Document], dictionary: Matcher) -> None:
    """`breast and ovarian cancer` is one mention, if the dictionary has `breast cancer` and not `breast`."""
    found = [(d, m, list(_items_before(d, m))) for d in documents for m in d.mentions if " " in m.text]
    names = list(
        {name for _, mention, items in found for item in items for name in (item[0], _with_head(item, mention))}
    )
    listed = dict(zip(names, dictionary.lists(names), strict=True))
    for document, mention, items in found:
        fits = (listed[_with_head(item, mention)] and not listed[item[0]] for item in items)
        if count := len(list(takewhile(bool, fits))):
            document.mentions.append(_grown(mention, items[count - 1].start(), document.text))
    for document in documents:
        document.mentions = without_overlaps(document.mentions)


def _items_before(document: Document, mention: Mention) -> Iterator[re.Match[str]]:
    """The words of a list that ends with the mention, nearest first."""
    text = document.text
    if text.endswith(_LIST_ENDS, 0, mention.start) and (
        match := _LIST.search(text, max(0, mention.start - 100), mention.start)
    ):
        yield from reversed(list(re.compile(r"\w+").finditer(text, *match.span(1))))


def _with_head(item: re.Match[str], mention: Mention) -> str:
    return f"{item[0]} {mention.text.partition(' ')[2]}"


def _grown(mention: Mention, start: int, text: str) -> Mention:
    return mention.moved((start, mention.end), text)._replace(concept_id=None)
