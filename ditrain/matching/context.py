"""What the characters around a match say about it: its brackets, and whether it is an everyday word."""

import re

from ditrain.documents import Span
from ditrain.text.characters import BRACKETS

_CLOSERS = {closer: opener for opener, closer in BRACKETS.items()}
_ANY_BRACKET = re.compile(r"[()\[\]{}]")
# Set close against a name, these belong to it: ruthenium(II), calcium(2+), [3H]thymidine, (-)-menthol.
_SUFFIX = re.compile(r"\((?:[IVX]{1,4}|\d?[+−-]|\d)\)")
_PREFIX = re.compile(r"(?:\[\(?\d{1,3}\)? ?[A-Z][a-z]?\]-?|\((?:[RSEZ]|[+−±-]|\+/-)\)-)$")

_SENTENCE_OPENERS = "a am an as at be by can do he i if in is it may no of on or so to us was we"
_VERBS = "lead leads"
EVERYDAY_WORDS = frozenset(f"{_SENTENCE_OPENERS} {_VERBS}".split())
_STARTS_SENTENCE = re.compile(r"(?:^|[.!?:;]\s|\n)\s*[(\[\"']?$")
_BEFORE_VERB = re.compile(r"\b(?:may|might|can|could|will|would|should|not|that|which)\s(?:\w+ly\s|also\s)?$")
_AFTER_VERB = re.compile(r"\s(?:\w+ly\s)?(?:to|us)\b")


def whole_name(text: str, start: int, end: int) -> Span | None:
    """The span with its brackets closed and its qualifiers attached; None if a bracket cuts through it."""
    opened: list[str] = []
    for match in _ANY_BRACKET.finditer(text, start, end):
        bracket = match[0]
        if bracket in BRACKETS:
            opened.append(bracket)
        elif opened:
            opened.pop()
        elif text.endswith(_CLOSERS[bracket], 0, start):
            start -= 1
        else:
            return None
    for bracket in reversed(opened):
        if not text.startswith(BRACKETS[bracket], end):
            return None
        end += 1
    suffix, prefix = _SUFFIX.match(text, end), _PREFIX.search(text, max(0, start - 12), start)
    return prefix.start() if prefix else start, suffix.end() if suffix else end


def is_everyday_use(text: str, start: int, end: int) -> bool:
    """Whether a name that is also an English word is that word here: `As shown`, `may lead to`."""
    word, before = text[start:end], text[max(0, start - 24) : start]
    if word.lower() in _VERBS.split():
        return word.endswith("s") or bool(_BEFORE_VERB.search(before) or _AFTER_VERB.match(text, end))
    if word.isupper():
        return False
    return word.islower() or (text[end] in " ,." and bool(_STARTS_SENTENCE.search(before)))
