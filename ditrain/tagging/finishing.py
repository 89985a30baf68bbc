"""What a network that reads one sentence at a time gets wrong, and the dictionary or the document can put right."""

import re

from ditrain.documents import Document, Mention
from ditrain.matching.brackets import whole_name
from ditrain.matching.matcher import Matcher
from ditrain.text.abbreviations import occurrences, without_overlaps

_SURE = 0.8
_MOST_REPEATED = 1000  # each name is one more scan of the text
_CODE_AFTER = re.compile(r" \(([A-Z][A-Za-z]{0,8}[A-Z\d][\w-]{0,12}|[A-Z]{1,4}[- ]\d{1,7})(?:\)|[,;] )")
_CODE_BEFORE = re.compile(r"(?<![\w-])([A-Z][A-Za-z]*-? ?\d[\w-]*) \($")


def with_whole_names(document: Document) -> list[Mention]:
    """Closes each mention's brackets, or drops it if a bracket cuts through it."""
    text = document.text
    spans = ((whole_name(text, mention.start, mention.end), mention) for mention in document.mentions)
    return without_overlaps([mention.moved(span, text) for span, mention in spans if span])


def add_matches(documents: list[Document], dictionary: Matcher) -> None:
    """Drops the mentions that the dictionary rules out, and adds its matches. The longer span wins."""
    ruled_out = iter(dictionary.rules_out([mention.text for document in documents for mention in document.mentions]))
    for document, matched in zip(documents, dictionary(documents), strict=True):
        document.mentions = without_overlaps(matched.mentions + [m for m in document.mentions if not next(ruled_out)])


def with_repeats(document: Document) -> list[Mention]:
    """A name that the network is sure of once is a mention wherever else it stands in the document."""
    sure = {m.text: m for m in document.mentions if len(m.text) > 2 and (m.score or 0) >= _SURE and not m.concept_id}
    return _with_occurrences(document, sure)


def with_codes(document: Document) -> list[Mention]:
    """`tacrolimus (FK 506)` and `PG-9 (a tropyl ester)` give a second name, though not one that the first spells."""
    text, codes = document.text, dict[str, Mention]()
    for mention in document.mentions:
        match = _CODE_AFTER.match(text, mention.end)
        if not match and text.startswith(")", mention.end):
            match = _CODE_BEFORE.search(text, max(0, mention.start - 20), mention.start)
        if match:
            codes.setdefault(match[1], mention)
    return _with_occurrences(document, codes)


def _with_occurrences(document: Document, names: dict[str, Mention]) -> list[Mention]:
    text, few = document.text, list(names.items())[:_MOST_REPEATED]
    return without_overlaps(
        document.mentions + [m.moved(span, text) for name, m in few for span in occurrences(name, text)]
    )
