import pytest

from ditrain.definitions.pairs import Direction, coverage, requests, split_pairs
from ditrain.definitions.rouge import rouge_l
from ditrain.settings.linking import DefineSettings
from ditrain.vocabulary.entity import Entity
from ditrain.vocabulary.store import Vocabulary

BOTH = [Entity(f"B{n}", [f"both {n}"], ["Drug"], definitions={"mesh": f"M{n}", "wikipedia": "W"}) for n in range(30)]
VOCABULARY = Vocabulary.of(
    [
        *BOTH,
        Entity("M", ["zorbol"], ["Drug"], definitions={"mesh": "An alcohol."}),
        Entity("O", ["tinex"], ["Drug"], definitions={"obo": "A salt."}),
        Entity("1", ["itch"], ["Disease"]),
        Entity("5", [*"abcde"], ["Drug"]),
    ]
)


def asked(way, limit=None):
    return [
        (r.source, *pair)
        for r in requests(VOCABULARY, way, DefineSettings(limit=limit), "")
        for pair in zip(r.ids, r.prompts, strict=True)
    ]


def test_only_what_is_lacking_is_asked_for():
    assert asked(Direction("mesh", "wikipedia")) == [("generated:wikipedia", "M", "zorbol: An alcohol.")]
    assert asked(Direction("wikipedia", "mesh")) == []
    from_names = [("generated:names", "5", "a; b; c; d (Drug)"), ("generated:names", "1", "itch (Disease)")]
    assert asked(Direction(None, "mesh")) == from_names
    assert asked(Direction(None, "mesh"), limit=1) == from_names[:1]


def test_held_out_pairs_are_not_trained_on():
    train, test = split_pairs(VOCABULARY, Direction("wikipedia", "mesh"), 200)
    assert (len(train), len(test), len({*train, *test})) == (27, 3, 30)


def test_coverage():
    expected = {"% mesh": 50, "% wikipedia": 25, "% both": 25, "% neither": 50}
    assert coverage(VOCABULARY, [0, 30, 31, 32], ("mesh", "wikipedia")) == expected


def test_rouge_l_is_of_the_longest_common_subsequence():
    assert rouge_l(["A drug, for bad pain.", ""], ["a strong drug for pain", "x"]) == pytest.approx(40)
