from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ditrain import BUILT_IN_MODEL, Document, Mention
from ditrain.evaluation.subsets import by_listing
from ditrain.tagging.doubting import WordFolds
from ditrain.tagging.examples import Examples, write_examples
from ditrain.tagging.filtering import write_filtered
from ditrain.tagging.finishing import add_matches, with_codes, with_repeats, with_whole_names
from ditrain.tagging.hiding import hidden_names
from ditrain.tagging.joining import add_coordinations, with_neighbours_joined
from ditrain.tagging.labels import UNKNOWN, UNSURE
from ditrain.tagging.student import Student
from ditrain.tagging.swapping import NameSwapper
from ditrain.tagging.tagger import Tagger
from ditrain.text.tokens import Tokens

SINGLE = 4


def tagged(text, *names, score=0.9):
    mentions = [Mention(start := text.index(name), start + len(name), name, "Chemical", None, score) for name in names]
    return Document("1", text, mentions=mentions, sentences=[(0, len(text))])


def texts(mentions):
    return [mention.text for mention in mentions]


def test_the_filter_drops_false_positives_and_keeps_false_negatives(tmp_path):
    write_examples([[tagged("Zinc works. Zorbol works. Tin works.", "Zinc", "Tin")]], tmp_path)
    folds = [tmp_path / "a", tmp_path / "b"]
    for fold, predicted in zip(folds, ([SINGLE] + [0] * 8, [0] * 3 + [SINGLE] + [0] * 5), strict=True):
        fold.mkdir()
        np.save(fold / "0.npy", predicted)
    (out := tmp_path / "out").mkdir()
    assert write_filtered(Examples.load(tmp_path), folds, out) == {"kept": 2, "dropped": 1}
    assert Examples.load(out).shards[0].kept.tolist() == [True, False, True]


def test_folds_split_by_document(tmp_path):
    write_examples([[Document(str(n), "Tin. Tin.", mentions=[Mention(0, 3, "Tin")]) for n in range(50)]], tmp_path)
    folds = Examples.load(tmp_path).shards[0].folds(3)
    assert set(folds) == {0, 1, 2}
    assert (folds[::2] == folds[1::2]).all()


def test_a_mention_across_sentences_is_unknown(tmp_path):
    write_examples([[tagged("Take zinc. Oxide too", "zinc. Oxide")]], tmp_path)
    assert Examples.load(tmp_path).shards[0].labels.tolist() == [0, UNKNOWN, UNKNOWN, UNKNOWN, 0]


def test_swapped_names_keep_their_offsets_and_their_document(matcher_of):
    matcher = matcher_of(["Zinc", "Zorbic Acid"])
    documents = matcher([Document("7", "Zinc beats zinc. Nothing here.")] * 20)
    copies = list(NameSwapper(matcher.vocabulary, 0)(documents, 1))
    assert {copy.text for copy in copies} == {
        f"{first} beats {second}." for first in ("Zinc", "Zorbic acid") for second in ("zinc", "zorbic acid")
    }
    assert all(copy.id == "7" and copy.text[m.start : m.end] == m.text for copy in copies for m in copy.mentions)


def test_brackets_are_closed_or_the_mention_goes():
    assert texts(with_whole_names(tagged("x) tin and poly(zinc)", "x) tin", "poly(zinc"))) == ["poly(zinc)"]


def test_the_dictionary_adds_and_rules_out(matcher_of):
    document = tagged("Ions, zinc and methyl tin.", "Ions", "methyl tin")
    add_matches([document], matcher_of(["zinc", "tin"], exclude=["ion"]), Tokens([document.text]))
    assert texts(document.mentions) == ["zinc", "methyl tin"]


@pytest.mark.parametrize("joins", [False, True])
def test_no_rule_brings_an_excluded_name_back(matcher_of, joins):
    dictionary = matcher_of(["glutathione", "valproic acid"], exclude=["GSH", "VPA"])
    tagger = Tagger(Student.load(Path(BUILT_IN_MODEL, "student")), dictionary, joins=joins)
    [document] = tagger([Document("1", "Rats got valproic acid (VPA). Then glutathione (GSH) fell, but VPA did not.")])
    assert texts(document.mentions) == ["valproic acid", "glutathione"]


def test_only_sure_names_are_repeated():
    assert texts(with_repeats(tagged("zorbol, zorbolase, zorbol", "zorbol"))) == ["zorbol", "zorbol"]
    assert texts(with_repeats(tagged("zorbol, zorbol", "zorbol", score=0.4))) == ["zorbol"]


def test_unsure_phrases_are_unknown_unless_they_are_mentions(matcher_of, tmp_path):
    unsure = matcher_of(["zinc", "tin salt"], kind=UNSURE)
    write_examples([[tagged("Take zinc or tin salt", "zinc", "tin")]], tmp_path, unsure)
    examples = Examples.load(tmp_path)
    assert (examples.types, examples.shards[0].labels.tolist()) == (["Chemical"], [0, SINGLE, 0, UNKNOWN, UNKNOWN])


def test_a_name_is_hidden_in_all_of_its_forms():
    forms = [[f"Acid, Zorb{n}ic", f"zorb{n}ic acids", f"ZORB{n}IC-ACID"] for n in range(1000)]
    hidden = hidden_names([name for names in forms for name in names], 0.2).reshape(-1, 3)
    assert (hidden == hidden[:, :1]).all()
    assert 0.17 < hidden.mean() < 0.23


def test_unseen_names_are_those_that_no_match_covers(matcher_of):
    _, [kept] = by_listing([tagged("Zincs, zinc oxide, zorbol", "Zincs", "zinc oxide", "zorbol")], matcher_of(["zinc"]))
    assert texts(kept.mentions) == ["zinc oxide", "zorbol"]


@pytest.fixture
def word_folds(tmp_path):
    """A hundred common words, then a sentence."""
    common = " ".join(a + b for a in "abcdefghij" for b in "abcdefghij")
    text = "zorbol zinc oxide, tin oxide, zorbol, ion, water"
    write_examples([[Document("0", f"{common} " * 3), tagged(text, "zinc oxide", "tin oxide")]], tmp_path)
    return WordFolds(Examples.load(tmp_path), 2)


def last_labels(folder):
    return Examples.load(folder).shards[0].labels[-12:].tolist()


def test_each_word_is_hidden_from_one_fold_with_its_whole_mention(word_folds, tmp_path):
    for fold in range(2):
        (tmp_path / str(fold)).mkdir()
        word_folds.write_without(fold, tmp_path / str(fold))
    hidden = np.array([last_labels(tmp_path / str(fold)) for fold in range(2)]) == UNKNOWN
    assert hidden.sum(0)[[0, 3, 7, 9, 11]].tolist() == [1, 0, 1, 1, 1]
    assert (hidden[:, [0, 1, 4]] == hidden[:, [7, 2, 5]]).all()
    assert hidden[:, [1, 4]].any(0).all()


def test_doubted_words_lose_their_label_everywhere_unless_ruled_out(word_folds, matcher_of, tmp_path):
    predicted = np.zeros(312, np.int64)
    predicted[[-5, -3]] = SINGLE  # the second zorbol, and ion
    (out := tmp_path / "out").mkdir()
    np.save(tmp_path / "0.npy", predicted)
    assert word_folds.write_doubted([tmp_path] * 2, matcher_of(["x"], exclude=["ion"]), out) == {"doubtful words": 1}
    assert last_labels(out) == [UNKNOWN] * 3 + [0, 1, 3, 0, UNKNOWN, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "parts", "whole"),
    [
        ("zorbol sodium salt, tin", ["zorbol", "sodium", "salt", "tin"], ["zorbol sodium salt", "tin"]),
        ("zorbol\nsodium/tin", ["zorbol", "sodium", "tin"], ["zorbol", "sodium", "tin"]),
        (
            "L-dopa, 2 g/l-tin, vitamin D-zinc",
            ["dopa", "tin", "vitamin D", "zinc"],
            ["L-dopa", "tin", "vitamin D", "zinc"],
        ),
        ("tin zorbol (ZB)", ["tin", "zorbol"], ["tin", "zorbol"]),
        ("tin zorbol (TZ)", ["tin", "zorbol"], ["tin zorbol"]),
        ("In zorb kinase (ZK) lack", ["(ZK) lack"], ["zorb kinase (ZK) lack"]),
    ],
)
def test_parts_of_a_name_are_joined(text, parts, whole):
    assert texts(with_neighbours_joined(tagged(text, *parts))) == whole


def test_a_title_is_not_joined_to_its_abstract():
    assert len(with_neighbours_joined(replace(tagged("zinc tin", "zinc", "tin"), title_length=4))) == 2


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("In men, fin, gill and tail rot", "fin, gill and tail rot"),
        ("gill/tail rot", "gill/tail rot"),
        ("mange and tail rot", "tail rot"),
        ("gill and tail rot (TR)", "tail rot"),
        ("age or tail rot", "tail rot"),
    ],
)
def test_a_list_that_shares_a_head_is_one_mention(matcher_of, text, whole):
    document = tagged(text, "tail rot")
    add_coordinations([document], matcher_of(["fin rot", "gill rot", "mange", "mange rot"]))
    assert texts(document.mentions) == [whole]


@pytest.mark.parametrize(
    "text",
    [
        "tin (OR, 2.1)",
        "tin (IV)",
        "tin (IC50, 3 uM)",
        "tin (EGFR)",
        "Group 1 (tin)",
        "total uptake of tin (TUT)",
        "tin (TNF)",
    ],
)
def test_other_capitals_in_brackets_are_no_code(matcher_of, text):
    assert texts(with_codes(tagged(text, "tin"), matcher_of(["x"], exclude=["TNF"]))) == ["tin"]


def test_a_code_in_apposition_is_a_mention_throughout():
    text = "zorbol (QX 506) and PG-9 (tinex). QX 506 and PG-9 beat zinc (Sigma), tin (n = 5) and lead (5 mg)."
    found = texts(with_codes(tagged(text, "zorbol", "tinex", "zinc", "lead"), None))
    assert found == ["zorbol", "QX 506", "PG-9", "tinex", "QX 506", "PG-9", "zinc", "lead"]
