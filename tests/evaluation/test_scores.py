from dataclasses import replace

import pytest

from ditrain import Document, InputError, Mention
from ditrain.evaluation.errors import error_examples
from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import Counts, score
from ditrain.evaluation.significance import paired_p_value
from ditrain.settings.inputs import GoldSettings


def document(name, *mentions):
    return Document(name, "abcdef", mentions=[Mention(n, n + 1, "", kind, concept) for n, kind, concept in mentions])


GOLD = [
    document("1", (0, "Chemical", "D1"), (1, "Chemical", "D2|D3"), (2, "Disease", "D4"), (3, "Chemical", "-1")),
    document("2", (0, "Chemical", "D1")),
]
PREDICTED = [
    document("1", (0, "Chemical", "MESH:D9"), (1, "Chemical", "MESH:D3"), (2, "Chemical", None), (5, "Entity", "D1")),
    document("unscored", (0, "Chemical", "D1")),
]


def test_standard_counting():
    assert score(GOLD, PREDICTED) == {"span": Counts(3, 4, 5), "typed": Counts(2, 4, 5), "linked": Counts(1, 3, 4)}
    assert Counts(3, 4, 5).report()["f1"] == 66.67


def test_one_type():
    assert score(GOLD, PREDICTED, "chemical")["span"] == Counts(2, 4, 4)


def test_a_dash_for_an_id_is_a_span_without_a_concept():
    gold = [document("1", (0, "Chemical", "D1"), (1, "Chemical", "-"))]
    assert score(gold, gold) == {"span": Counts(2, 2, 2), "linked": Counts(1, 1, 1)}


def test_nested_mentions_and_records_of_one_pmid_all_count(write):
    nested = "1|t|Zinc oxide\n1\t0\t10\tZinc oxide\tChemical\n1\t0\t4\tZinc\tChemical\n\n"
    gold = read_gold(GoldSettings(files=write("a.txt", f"{nested}1|t|Lead\n1\t0\t4\tLead\tChemical\n")))
    assert score(gold, gold)["span"] == Counts(3, 3, 3)
    assert score(gold, gold[1:])["span"] == Counts(1, 1, 3)


@pytest.mark.parametrize(("start", "correct"), [(8, 2), (5, 1)])
def test_chemdner_is_scored_on_characters_in_every_class(write, start, correct):
    write("x.annotations.txt", "1\tT\t0\t3\tTin\tNO CLASS\n1\tA\t3\t7\tzinc\tTRIVIAL\n")
    [gold] = read_gold(GoldSettings(files=write("x.abstracts.txt", "1\tTin.\tNonzinc.\n"), type="Chemical"))
    found = replace(gold, mentions=[gold.mention(0, 3), gold.mention(start, 12)])
    assert score([gold], [found], "Chemical")["span"] == Counts(correct, 2, 2)


@pytest.mark.parametrize(("wrong", "message"), [(Document("1", "other"), "another"), (Document("9", ""), "none of")])
def test_predictions_for_other_documents_are_refused(wrong, message):
    with pytest.raises(InputError, match=message):
        score(GOLD, [wrong])


def test_medlinker_does_not_count_a_wrong_concept_as_missed():
    gold = [Document("1", "x" * 10, mentions=[Mention(n, n + 1, "x", concept_id="A") for n in range(10)])]
    found = [replace(gold[0], mentions=[m._replace(concept_id="B" if m.start else "A") for m in gold[0].mentions])]
    counts = score(gold, found, as_medlinker=True)
    assert (counts["linked"], counts["medlinker"]) == (Counts(1, 10, 10), Counts(1, 10, 1))


def test_the_paired_test():
    """Of the 2^6 ways to swap six documents, two differ as much as the two systems do."""
    better, worse = [(2, 2, 2)] * 6, [(1, 2, 2)] * 6
    assert paired_p_value(better, worse) == pytest.approx(2 / 64)
    assert paired_p_value(better, better) == 1


def test_examples_of_errors_agree_with_the_scores_for_a_model_without_types_or_ids():
    gold = document("1", (0, "Chemical", "D1"), (1, "Chemical", "D2"))
    found = error_examples([gold], [document("1", (0, "Entity", None), (3, "Entity", None))], "Chemical")
    assert {kind: len(each) for kind, each in found.items()} == {"Missed": 1, "Not in the gold": 1, "Wrong concept": 0}
