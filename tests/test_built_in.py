"""The chemical tagger that comes with the package."""

from pathlib import Path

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
