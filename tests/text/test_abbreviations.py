import pytest

from ditrain.documents import Document
from ditrain.text.abbreviations import expansions
from ditrain.text.sentences import Sentences


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("", "We gave valproic acid (VPA, 5 mg).", {"VPA": "valproic acid"}),
        ("", "Both nitric oxide (NO) and dopamine (DA) rose.", {"NO": "nitric oxide", "DA": "dopamine"}),
        ("", "A sodium salicylate solution (SSS) was used.", {"SSS": "sodium salicylate solution"}),
        ("", "Some mice ingest their hair (Smith, 1999).", {}),
        ("", "Seen in local ice (Li 2004).", {}),
        ("Effects of nitric", "oxide (NO) rose.", {}),
        ("", "It was nitric. Oxide (NO) rose.", {}),
        ("", "Iridium(II) complexes.", {}),
    ],
)
def test_definitions(title, text, expected):
    document = Document.titled("1", title, text)
    [document.sentences] = Sentences.split([document]).spans()
    assert {short: long for short, long in expansions(document).items() if not short.endswith("s")} == expected


def test_a_longer_lower_case_does_not_shift_a_long_form():
    document = Document("1", "We gave zorbİc acİd (ZA) and then quİllamİne (QLM).")
    [document.sentences] = Sentences.split([document]).spans()
    assert [expansions(document)[short] for short in ("ZA", "QLM")] == ["zorbİc acİd", "quİllamİne"]
