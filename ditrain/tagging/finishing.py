"""What a network that reads one sentence at a time gets wrong, and the dictionary or the document can put right."""

import re
from itertools import compress

from ditrain.documents import Document, Mention, without_overlaps
from ditrain.matching.brackets import whole_name
from ditrain.matching.matcher import Matcher
from ditrain.text.abbreviations import find_abbreviations, occurrences
from ditrain.text.tokens import Tokens

_SURE = 0.8
_BULLET = re.compile(r"^[-*•]\s+")
_MOST_REPEATED = 1000  # each name is one more scan of the text
_CODE = r"(?![EILP][CD]50)[A-Z]{2,4}[- ]?\d{1,7}"
_AFTER = re.compile(rf" \((?:(?P<code>{_CODE})|(?P<initials>[A-Z][A-Za-z]{{0,3}}[A-Z\d]))(?:\)|[,;] )")
_BEFORE = re.compile(rf"(?<![\w-])({_CODE}) \($")


def with_whole_names(document: Document) -> list[Mention]:
    """Closes each mention's brackets, or drops it if a bracket cuts through it. A list's bullet is no part of it."""
    text = document.text
    spans = ((whole_name(text, m.end - len(_BULLET.sub("", m.text)), m.end), m) for m in document.mentions)
    return without_overlaps([mention.moved(span, text) for span, mention in spans if span])


def add_matches(documents: list[Document], dictionary: Matcher, tokens: Tokens) -> None:
    """Drops the mentions that the dictionary rules out, and adds its matches. The longer span wins."""
    ruled_out = iter(dictionary.rules_out([mention.text for document in documents for mention in document.mentions]))
    for document, matched in zip(documents, dictionary(documents, tokens), strict=True):
        document.mentions = without_overlaps(matched.mentions + [m for m in document.mentions if not next(ruled_out)])


def with_repeats(document: Document) -> list[Mention]:
    """A name that the network is sure of once is a mention wherever else it stands in the document."""
    sure = {m.text: m for m in document.mentions if len(m.text) > 2 and (m.score or 0) >= _SURE and not m.concept_id}
    return _with_occurrences(document, sure)


def with_codes(document: Document, dictionary: Matcher | None) -> list[Mention]:
    """`tacrolimus (FK 506)`, `PG-9 (a tropyl ester)` and `glutathione (GSH)` each give a second name."""
    text = document.text
    codes = {code: m._replace(concept_id=None) for m in document.mentions if (code := _code_beside(m, text))}
    if not codes:
        return document.mentions
    settled = {abbreviation.short for abbreviation in find_abbreviations(document)}
    settled.update(compress(codes, dictionary.rules_out(list(codes))) if dictionary else ())
    return _with_occurrences(document, {code: mention for code, mention in codes.items() if code not in settled})


def _code_beside(mention: Mention, text: str) -> str | None:
    if after := _AFTER.match(text, mention.end):
        return after["code"] or (after["initials"] if after["initials"][0] == mention.text[0].upper() else None)
    before = text.startswith(")", mention.end) and _BEFORE.search(text, max(0, mention.start - 20), mention.start)
    return before[1] if before else None


def _with_occurrences(document: Document, names: dict[str, Mention]) -> list[Mention]:
    text, few = document.text, list(names.items())[:_MOST_REPEATED]
    return without_overlaps(
        document.mentions + [m.moved(span, text) for name, m in few for span in occurrences(name, text)]
    )
