import random

import pytest

from ditrain.text.keys import keys_of
from ditrain.text.tokens import Tokens
from tests.support import awkward_text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ca2+/Mg2+", "Ca 2 + / Mg 2 +"),
        ("17β-estradiol", "17 β - estradiol"),
        ("aspi\u00adrin\u00ad and\u200bzinc", "aspi\u00adrin and zinc"),
        ("cafe\u0301 😀漢字", "cafe\u0301 😀 漢 字"),
    ],
)
def test_tokens(text, words):
    assert Tokens([text]).words() == words.split(" ")


@pytest.mark.parametrize(
    "spellings",
    [
        ["β-Carotene", "beta carotene", "BETA–CAROTENE", "ß-carotene"],
        ["vitamin B(12)", "Vitamin B 12", "vitamin\u2009B₁₂"],
        ["Sjögren's", "Sjogren’s", "Sjo\u0308gren's"],
        ["sulﬁde", "sul\u00adfide", "SULFİDE"],
    ],
)
def test_spellings_share_a_key(spellings):
    assert len(set(keys_of(spellings))) == 1


def test_a_key_does_not_depend_on_its_batch():
    texts = [awkward_text(random.Random(seed)) for seed in range(300)]
    assert keys_of(texts) == [keys_of([text])[0] for text in texts]
