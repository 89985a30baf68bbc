"""Abbreviations that a document defines, after Schwartz and Hearst (2003), and carrying them through it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ditrain.documents import Document, Mention, Span, without_overlaps
from ditrain.text.english import is_everyday_use

# One or two words with a capital, alone in brackets or before "; 5 mg" or ", 5 mg", but not before a year.
_SHORT_FORM = re.compile(
    r"\((?=[^\s()]{0,11}[A-Z])(\w[\w/+.'‐‑–-]{1,11}(?:\ [A-Z\d]\w{0,3})?)(?:\)|[;,]\ (?!(?:19|20)\d\d))"
)
_MAX_LONG_FORM = 200


class Abbreviation(NamedTuple):
    short: str
    start: int
    end: int
    """`text[start:end]` is the long form."""


def find_abbreviations(document: Document) -> list[Abbreviation]:
    """The first definition of each short form. A long form stays within its sentence."""
    text = document.text
    found: dict[str, Abbreviation] = {}
    for match in _SHORT_FORM.finditer(text):
        short, bracket = match[1], match.start()
        end = bracket - text[bracket - 1 : bracket].isspace()
        if short in found or (end == bracket and len(short) < 3):  # copper(II) defines nothing
            continue
        sentence = bisect_right(document.sentences, (bracket, len(text))) - 1
        floor = max(document.sentences[sentence][0], end - _MAX_LONG_FORM)
        if length := _long_form_length(short, text[floor:end]):
            found[short] = Abbreviation(short, end - length, end)
    return list(found.values())


def _long_form_length(short: str, before: str) -> int:
    """How much of the end of `before` spells out `short`; 0 if none does."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    lowered = before.replace("İ", "I").lower()
    words = lowered.rsplit(" ", len(letters))[-len(letters) :]
    if [word[:1] for word in words] == letters:
        # Initials come first, or "sodium salicylate solution (SSS)" would lose its first word.
        length = len(" ".join(words))
    else:
        position = len(lowered)
        for letter in reversed(letters[1:]):
            if (position := lowered.rfind(letter, 0, position)) < 0:
                return 0
        position = lowered.rfind(letters[0], 0, position)
        while position > 0 and lowered[position - 1].isalnum():
            position = lowered.rfind(letters[0], 0, position)
        if position < 0:
            return 0
        length = len(lowered) - position
    long = before[-length:]
    too_wordy = long.count(" ") >= min(len(letters) + 5, len(letters) * 2)
    runs_over = "; " in long or (") " in long and long.count(")") > long.count("("))
    return 0 if length <= len(short) or too_wordy or runs_over or short in long.split() else length


def occurrences(word: str, text: str) -> Iterator[Span]:
    """Where `word` or its plural stands whole, and is not used as an everyday word."""
    stem = word[:-1] if word.endswith("s") and word[-2].isupper() else word
    start = text.find(stem)
    while start >= 0:
        end = start + len(stem)
        end += text.startswith("s", end)
        whole = not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
        if whole and not is_everyday_use(text, start, end):
            yield start, end
        start = text.find(stem, end)


def carry_abbreviations(document: Document) -> list[Mention]:
    """The document's mentions, where each defined short form is what its long form is: a mention or none."""
    mentions, text = document.mentions, document.text
    if not mentions or "(" not in text:
        return mentions
    by_end = {mention.end: mention for mention in mentions}
    carried, rejected = [], set()
    for short, start, end in find_abbreviations(document):
        long = by_end.get(end)
        if long and " " not in text[start : long.start]:
            carried += [long.moved(span, text) for span in occurrences(short, text)]
        elif not long and not (len(short) > 3 and short.istitle()):  # "the taxane control (Taxol)" defines nothing
            rejected.add(short)
    if rejected:
        mentions = [mention for mention in mentions if mention.text not in rejected]
    return without_overlaps(carried + mentions) if carried else mentions


def expansions(document: Document) -> dict[str, str]:
    """The long form of each short form. Where a mention ends with the long form, that mention's text."""
    ends = sorted((mention.end, mention.start) for mention in document.mentions)
    long_forms = {}
    for short, start, end in find_abbreviations(document):
        row = bisect_left(ends, (end, 0))
        if row < len(ends) and ends[row][0] == end:
            start = min(start, ends[row][1])
        long_forms[short] = long_forms[short + "s"] = document.text[start:end]
    return long_forms
