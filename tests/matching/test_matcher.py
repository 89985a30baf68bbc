import random
import re

import pytest

from ditrain.documents import Document
from tests.support import awkward_text

NAMES = """aspirin|zinc|sodium|sodium chloride|cisplatin|Vitamin B 12|ZnCl2|Ca2+|ruthenium|thymidine|beta-carotene
α-tocopherol|Acid, Acetic|Steroids|flavonoid|NO|As|lead|valproic acid|St. John's wort|DA|tin|ATP|MORPHINE"""


@pytest.fixture(scope="module")
def matcher(matcher_of):
    return matcher_of(re.split("[|\n]", NAMES))


@pytest.mark.parametrize(
    "marked",
    [
        "<Sodium chloride> and <sodium>, not sodiumate or zinc2 or xzinc.",
        "<vitamin B(12)>, <ZnCl(2)>, <Ca2+>, <Ca(2+)>, <ruthenium(II)> and <[3H]thymidine>.",
        "<cisplatin>-induced; <aspirin>/<zinc>;<morphine> (<zinc>)",
        "<β-carotene>, <beta–carotene>, <alpha-tocopherol> and <α tocopherol>.",
        "<acetic acid>; <Acid, Acetic>; citric acid, acetic anhydride.",
        "One <steroid>, two <flavonoids>.",
        "<NO> rose but no more. No change. <ATP>, not atp. <Tin>, not TIN.",
        "As shown, <As> is as toxic as <lead>, which may lead to harm and leads nowhere.",
        "<Valproic acid> (<VPA>) works. <VPA>-treated rats, <VPAs>, not VPA2.",
        "<Acetic acid> (<As>) was given. As shown, <As> rose.",
        "The major pain reliever (<Morphine>) and more. A more potent hypnotic in use (<Morphine>).",
        "Daily activity (DA) fell. DA was low.",
        "İİ 😀 <aspi\u00adrin>\u2028<sodium\r\nchloride>\u2009<sodium  chloride>\u200b.",
        "<sodium> (chloride free)",
    ],
)
def test_matches(matcher, marked):
    [document] = matcher([Document("1", re.sub("[<>]", "", marked))])
    text = document.text
    for mention in reversed(document.mentions):
        text = f"{text[: mention.start]}<{mention.text}>{text[mention.end :]}"
    assert text == marked


@pytest.mark.parametrize("hidden", "\u200b\u200c\u200d\u2060\ufeff")
def test_a_zero_width_character_counts_in_offsets(matcher, hidden):
    [document] = matcher([Document("1", f"{hidden}zinc{hidden} and {hidden}tin")])
    assert [mention[:3] for mention in document.mentions] == [(1, 5, "zinc"), (12, 15, "tin")]


@pytest.mark.parametrize("dash", "\u2010\u2011\u2012\u2014\u2212\uff0d")
def test_any_dash_is_a_hyphen(matcher, dash):
    [document] = matcher([Document("1", name := f"beta{dash}carotene")])
    assert [(mention.text, mention.concept_id) for mention in document.mentions] == [(name, "beta-carotene")]


def test_an_abbreviation_takes_its_long_forms_concept(matcher):
    [document] = matcher([Document("1", "DA was given. Sodium chloride (SC) and SC.")])
    assert [mention.concept_id for mention in document.mentions] == ["DA", *["sodium chloride"] * 3]


def test_no_sentence_ends_inside_a_name(matcher):
    [document] = matcher([Document("1", "Take ST. John's wort. Then rest.")])
    assert document.sentences == [(0, 21), (22, 32)]


def test_no_name_spans_documents_or_a_title(matcher):
    found = matcher([Document.titled("1", "valproic", "acid valproic"), Document("2", "acid")])
    assert [document.mentions for document in found] == [[], []]


def test_exclusions_and_patterns(matcher_of):
    matcher = matcher_of(["Acids", "water", "zinc"], exclude=["acid", "WATER"], patterns={"Formula": r"\bH2O2\b"})
    [document] = matcher([Document("1", "Acids, acid, water, H2O2 and zinc")])
    assert [(mention.text, mention.type) for mention in document.mentions] == [
        ("H2O2", "Formula"),
        ("zinc", "Chemical"),
    ]


def test_an_excluded_name_is_not_carried_as_an_abbreviation(matcher_of):
    [document] = matcher_of(["nitric oxide"], exclude=["NO"])([Document("1", "Nitric oxide (NO). NO rose.")])
    assert [mention.text for mention in document.mentions] == ["Nitric oxide"]


def test_offsets_hold_and_batches_do_not_matter(matcher):
    documents = [Document(str(seed), awkward_text(random.Random(seed))) for seed in range(500)]
    found = matcher(documents)
    assert sum(len(document.mentions) for document in found) > 100
    assert all(d.text[m.start : m.end] == m.text for d in found for m in d.mentions)
    assert found == [matcher([document])[0] for document in documents]


@pytest.mark.parametrize("filler", ["x" * 300_000, "(" * 300_000, "a (AB) " * 50_000, ". " * 150_000], ids=range(4))
def test_huge_inputs(matcher, filler):
    [document] = matcher([Document("1", f"{filler} zinc")])
    assert [mention.text for mention in document.mentions] == ["zinc"]
