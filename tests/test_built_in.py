"""The chemical tagger that comes with the package."""

import tracemalloc
from pathlib import Path

import pandas
import pytest
import spacy

import ditrain

TEXT = "Rats given clozapine and 5-fluorouracil lost weight."


def test_it_is_small_and_finds_chemicals():
    assert sum(file.stat().st_size for file in Path(ditrain.BUILT_IN_MODEL).rglob("*")) < 15e6
    assert [m.text for m in ditrain.load().annotate(TEXT).mentions] == ["clozapine", "5-fluorouracil"]


def test_as_a_spacy_component():
    nlp = spacy.blank("en")
    nlp.add_pipe("ditrain")
    found = [[(entity.text, entity.label_) for entity in doc.ents] for doc in nlp.pipe([TEXT, ""])]
    assert found == [[("clozapine", "Chemical"), ("5-fluorouracil", "Chemical")], []]


@pytest.fixture(scope="module")
def model():
    model = ditrain.load(device="cpu")
    model.annotate(TEXT)  # its parts load on first use
    return model


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Rats got vitamin B(12), ZnCl(2) and Ca2+ daily.", ["vitamin B(12)", "ZnCl(2)", "Ca2+"]),
        ("Cells took up ruthenium(II) and [3H]thymidine.", ["ruthenium(II)", "[3H]thymidine"]),
        (
            "In cisplatin-induced pain we gave aspirin/codeine;morphine.",
            ["cisplatin", "aspirin", "codeine", "morphine"],
        ),
        ("Levels of NO rose, but no rat died.", ["NO"]),
        ("Rats drank arsenic (As). As expected, As rose as well.", ["arsenic", "As", "As"]),
        ("Effects of aspirin\nWarfarin was given to rats.", ["aspirin", "Warfarin"]),
        ("Drugs used:\n- aspirin\n- warfarin\n- heparin\n", ["aspirin", "warfarin", "heparin"]),
        ("aspirin\t5\nwarfarin\t10\n", ["aspirin", "warfarin"]),
        ("Smoking may lead to harm.", []),
        ("Blood lead levels were high. This may lead to anemia, and leads to more.", ["lead"]),
    ],
    ids=range(10),
)
def test_it_finds_whole_names_and_no_everyday_words(model, text, names):
    assert [mention.text for mention in model.annotate(text).mentions] == names


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda model: model.annotate(float("nan")), "is a float"),
        (lambda model: model.annotate(pandas.DataFrame({"text": [TEXT]})), "column of texts"),
        (lambda model: model.annotate({"text": TEXT}), "column of texts"),
        (lambda _: ditrain.Document("1", "Zinc").mention(2, 9), "2-9"),
        (lambda _: ditrain.load(device="gpu"), "no device 'gpu'"),
        (lambda _: ditrain.load(teacher=True).annotate(TEXT), "has no teacher"),
    ],
)
def test_misuse_is_named(model, misuse, message):
    with pytest.raises(ditrain.InputError, match=message):
        misuse(model)


def test_a_column_of_texts_and_a_number_as_an_id(model):
    assert [len(document.mentions) for document in model.annotate(pandas.Series([TEXT]))] == [2]
    assert ditrain.table(model.annotate(ditrain.Document(7, TEXT)))["id"].to_pylist() == ["7", "7"]


@pytest.mark.parametrize(
    ("filler", "count"),
    [("x" * 300_000, 0), (f"Results\n\n{f'{TEXT} ' * 10}\n\n" * 150, 1500), ("rats given clozapine and " * 2000, 2000)],
    ids=["one token", "full text", "no sentence end"],
)
def test_long_texts_take_bounded_memory(model, filler, count):
    tracemalloc.start()
    mentions = model.annotate(f"{filler} then clozapine").mentions
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # Python's and NumPy's; torch's is not traced
    assert [mention.text for mention in mentions].count("clozapine") == count + 1
