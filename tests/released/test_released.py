"""Each archive is a small model of the demo's sample as that release stored it, with what it answered then."""

import json
import tarfile
from pathlib import Path

import pytest

import ditrain


@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_released_model_opens_and_answers_as_it_did(archive, tmp_path):
    with tarfile.open(archive) as file:
        file.extractall(tmp_path, filter="data")
    model = ditrain.load(tmp_path / "model")
    for text, mentions in json.loads((tmp_path / "model/expected.json").read_text()).items():
        assert [[m.start, m.end, m.type, m.concept_id] for m in model.annotate(text).mentions] == mentions


def test_a_drug_newer_than_the_vocabulary_is_not_its_lookalike(tmp_path):
    with tarfile.open(Path(__file__).parent / "0.2.0.tar.xz") as file:
        file.extractall(tmp_path, filter="data")
    model, new = ditrain.load(tmp_path / "model"), ["zelvastatin", "tenoprazole", "quiloxetine"]
    assert [model.candidates(name, 1)[0][0].name for name in new] == ["simvastatin", "omeprazole", "fluoxetine"]
    assert [d.mentions[0].concept_id for d in model.link(["simvastatin", *new])] == ["DEMO:033", None, None, None]
