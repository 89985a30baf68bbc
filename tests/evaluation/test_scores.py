import pytest

from ditrain import Document, InputError, Mention
from ditrain.evaluation.scores import Counts, score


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


@pytest.mark.parametrize(("wrong", "message"), [(Document("1", "other"), "another"), (Document("9", ""), "none of")])
def test_predictions_for_other_documents_are_refused(wrong, message):
    with pytest.raises(InputError, match=message):
        score(GOLD, [wrong])
