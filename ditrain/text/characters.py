"""Lookup tables over the Basic Multilingual Plane: each character's kind, and its form in a key."""

import unicodedata
from itertools import chain

import numpy as np
from numpy.typing import NDArray

# Runs of LETTER, DIGIT or GREEK make a token. From DASH on, each character is its own token.
SPACE, INVISIBLE, LETTER, DIGIT, GREEK, DASH, BRACKET, SYMBOL = range(8)
BRACKETS = {"(": ")", "[": "]", "{": "}"}
LAST_CODE = 0xFFFD

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
)
SPELLINGS = {
    **{chr(code): name for code, name in enumerate(_GREEK_NAMES.split(), ord("α"))},
    "ﬀ": "ff",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬃ": "ffi",
    "ﬄ": "ffl",
    "æ": "ae",
    "œ": "oe",
}
_LOOKALIKES = {"’": "'", "‘": "'", "′": "'", "´": "'", "ʹ": "'", "ʼ": "'", "″": '"', "ß": "β"}


def _describe(character: str) -> tuple[int, str]:
    """The kind of a character, and the lower-case, unaccented form that it has in a key, if any."""
    category = unicodedata.category(character)
    if character.isspace() or category == "Cc" or character == "\u200b":
        return SPACE, ""
    if category == "Cf":
        return INVISIBLE, ""
    if category == "Mn":
        return LETTER, ""
    if category == "Pd" or character in "−⁻":
        return DASH, ""
    if character in "()[]{}":
        return BRACKET, ""
    plain = _LOOKALIKES.get(character, character)
    if (plain not in SPELLINGS and category[0] in "LN") or character in "⁺₊":
        plain = unicodedata.normalize("NFKD", plain)[0].lower()[0].strip() or plain
    if "α" <= plain <= "ω":
        return GREEK, plain
    return LETTER if plain.isalpha() else DIGIT if plain.isdigit() else SYMBOL, plain


def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    kinds = np.full(LAST_CODE + 1, SYMBOL, np.uint8)
    folded = np.arange(LAST_CODE + 1, dtype=np.uint16)
    # The gap holds East Asian scripts, which have neither case nor spaces between words.
    codes = list(chain(range(0x2200 + 0x13), range(0x2E3A, 0x2E3C), [0x3000], range(0xFB00, 0xFB07)))
    codes += [0xFE58, 0xFE63, 0xFEFF, *range(0xFF01, 0xFF5F)]
    described = [_describe(chr(code)) for code in codes]
    kinds[codes] = [kind for kind, _ in described]
    folded[codes] = [ord(plain) if plain else 0 for _, plain in described]
    return kinds, folded


KINDS, FOLDED = _tables()
