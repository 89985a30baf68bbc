"""A whole linker, trained on an invented vocabulary in which each organ has two unlike names."""

import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

from ditrain import Document
from ditrain.devices import CPU
from ditrain.evaluation.calibration import calibration_error
from ditrain.linking.fitting import Sources, train_scorer
from ditrain.linking.index import NameIndex
from ditrain.linking.linker import Linker
from ditrain.linking.trials import try_combiner
from ditrain.linking.usage import learn_usage
from ditrain.settings.linking import LinkerSettings
from ditrain.text.sentences import with_sentences
from ditrain.training import Trainer
from ditrain.vocabulary.entity import Entity
from ditrain.vocabulary.store import Vocabulary
from tests.support import ROOT

ORGANS = {"kidney": "renal", "liver": "hepatic", "lung": "pulmonary", "heart": "cardiac", "skin": "dermal"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, luck = tmp_path_factory.mktemp("linker"), random.Random(0)
    ills = ["".join(luck.choices("bdfgkmpsvz", k=7)) for _ in range(120)]
    entities = [Entity(f"{a}-{ill}", [f"{a} {ill}", f"{b} {ill}"], ["T"]) for a, b in ORGANS.items() for ill in ills]
    entities += [Entity(organ, [f"{organ} woe"], ["T"]) for organ in ORGANS]
    Vocabulary.of(entities).save(folder / "vocabulary")
    sources = Sources(str(folder / "vocabulary"), None, "", None)
    train_scorer(sources, LinkerSettings(names=1500, candidates=8), True, Trainer(str(folder)))
    choice = {"hidden": 16, "threshold": 0.5, "epochs": 1, "learning_rate": 0.02}
    assert try_combiner(folder, choice, 1, 0, Trainer(str(folder / "linker")))["calibration error"] < 10
    return folder / "linker"


def documents(*names):
    return with_sentences([Document("", name, mentions=[Document("", name).mention(0, len(name))]) for name in names])


def links(folder, *names):
    return [(d.mentions[0].concept_id, d.mentions[0].link_score) for d in Linker(folder, CPU)(documents(*names))]


def answers(linker, names):
    return [d.mentions for d in linker(documents(*names))], linker.candidates(documents(*names), 8)


def test_synonyms_teach_what_spelling_does_not(folder):
    found = Linker(folder, CPU).candidates(documents(*(f"{other} woe" for other in ORGANS.values())), 8)
    woes = [[candidate for candidate in each if candidate.concept_id in ORGANS] for each in found]
    assert [max(each, key=lambda one: one.components["meaning"]).concept_id for each in woes] == list(ORGANS)


def test_a_composite_mention_gets_each_concept_and_a_stranger_none(folder):
    names = "liver and lung woe", "skin, heart or kidney woe", "xylotriptan"
    assert [id for id, _ in links(folder, *names)] == ["liver|lung", "skin|heart|kidney", None]


def test_a_link_does_not_depend_on_its_batch(folder):
    names = ["renal woe", "lung woes", "", "heart", "lung woes", "skin and liver woe"]
    assert links(folder, *names) == [links(folder, name)[0] for name in names]
    assert Linker(folder, CPU)(with_sentences([Document("1", "No mention.")]))[0].mentions == []


def test_a_second_process_with_another_hash_seed_gives_the_same_answers(folder):
    names = [
        "woe",
        "renal",
        "renal woe",
        "skin and liver woe",
        "xylotriptan",
    ]  # some candidates of the first two tie on spelling
    script = (
        "import sys; from pathlib import Path; from tests.linking.test_without_labels import *\n"
        "print(answers(Linker(Path(sys.argv[1]), CPU), sys.argv[2:]))"
    )
    linker = Linker(folder, CPU)  # keeps the index mapped while the other process reads it
    before = answers(linker, names)
    environment = os.environ | {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    command = [sys.executable, "-c", script, folder, *names]
    other = subprocess.check_output(command, cwd=ROOT, env=environment, text=True, timeout=120)
    assert other.strip() == str(before) == str(answers(linker, names))


def test_an_index_of_an_earlier_format_searches_as_it_did(folder, tmp_path):
    shutil.copytree(folder / "names", tmp_path / "old", ignore=shutil.ignore_patterns("lengths.npy", "budget.npy"))
    old, new = NameIndex.load(tmp_path / "old"), NameIndex.load(folder / "names")
    assert np.array_equal(old.lengths, new.lengths)
    assert old.budget.tolist() == [40_000]


def test_matches_in_raw_text_teach_short_names(matcher_of):
    match = matcher_of(["sodium", "tin", "zinc"])
    texts = ["Sodium (Na) and tin (ED).", "Low sodium (Na; 3 mM), zinc (Zn), tin (ED).", "Sad (ED).", "Zinc (ED)."]
    usage, shorts = learn_usage(match([Document("", text) for text in texts]), match.vocabulary)
    assert (usage.documents.tolist(), shorts) == ([2, 2, 2], {"na": 0})


def test_calibration_error():
    scores = np.array([0.75] * 4 + [0.95] * 4)
    assert calibration_error(scores, np.array([1, 1, 1, 0, 1, 1, 0, 0], bool)) == 22.5
