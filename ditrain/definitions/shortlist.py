"""The subwords that a generator may write: the common ones, and those of its prompts.

Scoring all 50,000 is two fifths of the decoder's work, and a rare word that the prompt lacks is mostly made up.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

_COMMON = 4096


def commonest(answers: Iterable[Sequence[int]]) -> list[int]:
    return [subword for subword, _ in Counter(each for answer in answers for each in answer).most_common(_COMMON)]


def write_shortlist(file: Path, subwords: Sequence[str], common: Sequence[int]) -> None:
    """As CTranslate2's vocabulary map: a line of what is always allowed, then what each subword of a prompt adds."""
    lines = ["\t" + " ".join(subwords[number] for number in common), *(f"{each}\t{each}" for each in subwords)]
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
