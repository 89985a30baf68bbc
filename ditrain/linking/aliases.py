"""Other names to try, for a mention whose own name the vocabulary lacks."""

import re
from collections import Counter
from itertools import pairwise

from ditrain.documents import Document
from ditrain.matching.brackets import unqualified

_SHORT, _MOST_NAMES = 6, 200
_CLOSING = re.compile(r"\)|[,;] \d")  # a dose may follow, but not a list
# The last few also end the names of esters and of metals' salts, and follow words like serum, which are all short.
_COUNTER_ION = re.compile(
    r"""\ (?: (?:di)?hydro(?:chlor|brom)ide | [bm]esylate | tosylate | maleate | (?:bi)?tartrate | isethionate | hyclate
    | (?<=\S{7}\ ) (?<!ium\ ) (?<!yl\ ) (?:sulfate|citrate|fumarate|(?:di)?sodium|potassium) )$""",
    re.VERBOSE | re.IGNORECASE,
)


def plainer_names(name: str) -> list[str]:
    """Closest first. MeSH, for one, files `morphine sulphate` and `[3H]morphine` under morphine."""
    respelt = name.replace(" HCl", " hydrochloride").replace(" sulphate", " sulfate")
    bare = unqualified(respelt)
    return [other for other in dict.fromkeys([respelt, bare, _COUNTER_ION.sub("", bare)]) if other != name]


def aliases(document: Document) -> dict[str, str]:
    """The other name in `adriamycin (doxorubicin)`; for a short name, the commonest that it could stand for."""
    text, found = document.text, dict[str, str]()
    for left, right in pairwise(sorted(document.mentions, key=lambda mention: mention.start)):
        if left.type == right.type and text[left.end : right.start] == " (" and _CLOSING.match(text, right.end):
            found.setdefault(left.text, right.text)
            found.setdefault(right.text, left.text)
    names = [pair for pair, _ in Counter((m.text, m.type) for m in document.mentions).most_common(_MOST_NAMES)]
    for short, kind in names:
        if _is_short_form(short) and short not in found:
            longs = (name for name, other in names if other == kind and len(name) > _SHORT)
            found[short] = next((name for name in longs if _spells(short.lower(), name.lower())), "")
    return found


def _is_short_form(name: str) -> bool:
    """Not a word, nor a symbol such as `Ca`, which is a name in its own right."""
    plain = name[1:].islower()
    return name.isalpha() and (len(name) == 3 if plain else len(name) <= _SHORT)


def _spells(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)
