"""Sentence boundaries in biomedical text. In doubt there is none: a long sentence costs less than a cut name."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ditrain.arrays import Ints, ranges
from ditrain.documents import Document, Mention, Span
from ditrain.text.characters import SPACE
from ditrain.text.tokens import Tokens

MAX_TOKENS = 400
"""Longer stretches are cut at a space, which bounds the memory that any one sentence needs."""

_GLANCE = 200
_SHORTENED = (
    "vs cf Dr Mr Ms St ca sp No no pp|e.g i.e Fig fig Ref ref viz var spp ssp Mrs vol Vol Eq. mol|"
    "Figs Prof resp|subsp|approx"
)
_NOT_SHORTENED = "".join(rf"(?<!\b(?:{'|'.join(map(re.escape, words.split()))})\.)" for words in _SHORTENED.split("|"))
_OPENERS = r"(?:The|This|These|That|In|We|It|Our|However|A|An|After|At|Here|There|Both|Results)\b"
_STOP = re.compile(
    rf"""\.(?=[\s"')\]’”])
    (?: (?<!\.[A-Za-z]\.)(?<!\bal\.){_NOT_SHORTENED}  # not i.p., et al. or Fig., ...
        | (?=\s+{_OPENERS}) )                         # ... unless a sentence plainly follows
    (?!(?<=\d\.)\s\d+(?![\w-]*[A-Za-z]))              # not 0. 001
    ["')\]’”]{{0,2}}
    (?=\s+["'(\[‘“]?(?:[A-Z\dÀ-ÞΑ-ω]|[a-z]{{1,3}}-?[A-Z\d]))  # The, 5-FU, mRNA, p53; not coli
    """,
    re.VERBOSE,
)
# Wrapped prose goes on over a line's end. A heading or a list does not.
_LINE_END = re.compile(
    r"""\n (?<!-\n) (?<!-\r\n)
    (?: (?<![^\n]{40}\n) (?!\ *[a-z][^\n]*\.\s)    # after a short line, unless the next one ends its sentence
        | (?=[ \t\r]*\n | \ *(?:[-*•]\s|\d+[.)]\s|[A-Z][a-z]{2})) )  # before an empty line, an item or a capital
    """,
    re.VERBOSE,
)
# One pattern for each first character: the regex engine finds a single literal many times faster.
_BREAKS = [_STOP, re.compile(r"\?(?=\s+[A-Z])"), re.compile(r"!(?=\s+[A-Z])"), _LINE_END, re.compile(r"\t")]


def fixed_bounds(documents: Sequence[Document], tokens: Tokens) -> Ints:
    """The tokens that start a document or an abstract, and the total. Nothing spans these."""
    title_ends = tokens.offsets[:-1] + [document.title_length for document in documents]
    return np.union1d(tokens.bounds, np.searchsorted(tokens.starts, title_ends))


def sentence_bounds(documents: Sequence[Document], tokens: Tokens, whole: tuple[Ints, Ints] | None = None) -> Ints:
    """The number of each sentence's first token, and the total. The token ranges `whole` are never cut."""
    stops = [match.end() for pattern in _BREAKS for match in pattern.finditer(tokens.text)]
    bounds = np.searchsorted(tokens.starts, np.array(stops, np.int64))
    if whole is not None:
        bounds = bounds[~np.isin(bounds, ranges(whole[0] + 1, whole[1]))]
    bounds = np.union1d(bounds, fixed_bounds(documents, tokens))
    long = np.flatnonzero(np.diff(bounds) > MAX_TOKENS).tolist()
    cuts = [cut for row in long for cut in _cuts(tokens, bounds[row], bounds[row + 1])]
    return np.union1d(bounds, cuts) if cuts else bounds


def _cuts(tokens: Tokens, first: int, last: int) -> list[int]:
    cuts = []
    while last - first > MAX_TOKENS:
        window = np.arange(first + MAX_TOKENS // 2, first + MAX_TOKENS + 1)
        before = tokens.starts[window] - 1
        after_space = tokens.kinds[before] == SPACE
        after_clause = after_space & np.isin(tokens.codes[before - 1], [ord(mark) for mark in ".,;:"])
        first = int(window[::-1][np.argmax((after_space * 1 + after_clause)[::-1])])
        cuts.append(first)
    return cuts


@dataclass(frozen=True)
class Sentences:
    tokens: Tokens
    bounds: Ints
    """The number of each sentence's first token, and the total."""

    @classmethod
    def split(cls, documents: Sequence[Document]) -> "Sentences":
        tokens = Tokens([document.text for document in documents])
        return cls(tokens, sentence_bounds(documents, tokens))

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Sentences":
        """One sentence for each text, none of which may be blank."""
        tokens = Tokens(texts)
        return cls(tokens, tokens.bounds)

    @property
    def starts(self) -> Ints:
        return self.tokens.starts[self.bounds[:-1]]

    @property
    def ends(self) -> Ints:
        return self.tokens.ends[self.bounds[1:] - 1]

    def texts(self) -> list[str]:
        text = self.tokens.text
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def spans(self) -> list[list[Span]]:
        """For each text, the character spans of its sentences."""
        starts = self.starts
        shift = self.tokens.shifts(starts)
        spans = list(zip((starts - shift).tolist(), (self.ends - shift).tolist(), strict=True))
        return self.tokens.by_text(starts, spans)


def excerpt(document: Document, mention: Mention) -> Document:
    """The mention alone, in as much of its sentence as can be read at a glance."""
    before = bisect_right(document.sentences, (mention.start, len(document.text)))
    first, last = document.sentences[before - 1] if before else mention[:2]
    start, end = max(first, mention.start - _GLANCE), max(mention.end, min(last, mention.end + _GLANCE))
    moved = mention._replace(start=mention.start - start, end=mention.end - start)
    return Document(document.id, document.text[start:end], mentions=[moved])


def with_sentences(documents: Sequence[Document]) -> list[Document]:
    spans = Sentences.split(documents).spans()
    return [replace(document, sentences=each) for document, each in zip(documents, spans, strict=True)]
