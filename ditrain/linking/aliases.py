"""What else a document calls a thing, for a mention whose own name the vocabulary lacks."""

import re
from collections import Counter
from itertools import pairwise

from ditrain.documents import Document

_SHORT, _MOST_NAMES = 6, 200
_CLOSING = re.compile(r"\)|[,;] \d")  # a dose may follow, but not a list


def aliases(document: Document) -> dict[str, str]:
    """The other name in `adriamycin (doxorubicin)`; for a short name, the commonest that it could stand for."""
    found: dict[str, str] = {}
    for left, right in pairwise(sorted(document.mentions, key=lambda mention: mention.start)):
        if document.text[left.end : right.start] == " (" and _CLOSING.match(document.text, right.end):
            found.setdefault(left.text, right.text)
            found.setdefault(right.text, left.text)
    names = [name for name, _ in Counter(mention.text for mention in document.mentions).most_common(_MOST_NAMES)]
    for short in (name for name in names if len(name) <= _SHORT and name.isalpha() and name not in found):
        if not short.islower() or len(short) <= 3:
            long = (name for name in names if len(name) > _SHORT and _spells(short.lower(), name.lower()))
            found[short] = next(long, short)
    return found


def _spells(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)
