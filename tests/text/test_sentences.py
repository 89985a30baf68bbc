import random

import numpy as np
import pytest

from ditrain.documents import Document
from ditrain.text.sentences import MAX_TOKENS, Sentences
from tests.support import awkward_text


@pytest.mark.parametrize(
    "marked",
    [
        "It was 5 +/- 3 mg. | All lived.",
        "We found p < 0. 001 in all. | Then we stopped.",
        "Given i.p. 5 times to E. coli hosts.",
        "Given i.p. | The rats slept.",
        "It binds NF-kappa B. | The effect is small.",
        "As Smith et al. (2001) and Fig. 2 show, A vs. B differs.",
        "Is it safe? | Yes. | mRNA fell in 2001. | 5-FU did not (see below). | Done",
        "A heading | \n\nA paragraph",
        "Effects of a long course of treatment with aspirin | \r\nWarfarin was given.",
        "Drugs used in the first arm of this long trial: | \n- aspirin | \n- heparin | \n3) tin",
        "aspirin | \nacetic acid | \nzinc | \t5 mg",
        "We gave sodium\r\nchloride to rats.",
        "The animals were then given a solution of sodium\nchloride and, a week after that, a dose of vitamin\nD",
        "Lambert-\nEaton syndrome",
    ],
)
def test_breaks(marked):
    expected = [sentence.strip() for sentence in marked.split(" | ")]
    assert Sentences.split([Document("1", marked.replace(" | ", " "))]).texts() == expected


def test_a_title_is_its_own_sentence():
    assert Sentences.split([Document.titled("1", "No stop", "here it goes")]).texts() == ["No stop", "here it goes"]


@pytest.mark.parametrize("text", ["word " * 5000, "a-" * 5000])
def test_text_without_an_end_is_cut(text):
    assert np.diff(Sentences.split([Document("1", text)]).bounds).max() <= MAX_TOKENS


def test_sentences_hold_every_token_once():
    sentences = Sentences.split([Document("1", awkward_text(random.Random(seed))) for seed in range(300)])
    again = Sentences.of(sentences.texts())
    assert again.tokens.words() == sentences.tokens.words()
    assert again.bounds.tolist() == sentences.bounds.tolist()
