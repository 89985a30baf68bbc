import os
import re
import subprocess
import sys

import pytest

from ditrain import InputError
from jobs.compare import variants
from jobs.recipe import BUILT_IN, load_recipe, varied
from jobs.runtime.stages import key_of
from tests.support import ROOT


def test_paths_are_relative_to_where_they_were_written(write, tmp_path):
    path = write("project/r.yaml", "extends: chemicals\ncorpus: text.xml\nvocabulary: names.csv\n")
    recipe = load_recipe(path, ["annotate=[a.xml,b.xml]", "train.epochs=3", "denoise=null"])
    assert recipe.corpus == [str(tmp_path / "project/text.xml")]
    assert recipe.vocabulary.files == [str(tmp_path / "project/names.csv")]
    assert recipe.annotate == [os.path.abspath("a.xml"), os.path.abspath("b.xml")]
    assert (recipe.vocabulary.label, recipe.train.epochs, recipe.denoise) == ("Chemical", 3, None)


def test_a_file_may_have_dotted_keys(write):
    settings = load_recipe(write("r.yaml", "corpus: a\nvocabulary: b\ntrain: {hidden: 8}\ntrain.epochs: 2\n")).train
    assert (settings.hidden, settings.epochs) == (8, 2)


def test_names_are_never_read_as_numbers_or_booleans(write):
    path = write("r.yaml", "\ufeffcorpus: a\r\nvocabulary: b\r\nmatch: {exclude: [NO, on, 010], abbreviations: no}\r\n")
    settings = load_recipe(path).match
    assert (settings.exclude, settings.abbreviations) == (["NO", "on", "010"], False)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["corpus=a"], "vocabulary is not set. Add vocabulary=PATH"),
        (["vocabulary=a"], "Add corpus=PATH"),
        (["corpus=a", "vocabulry=b"], r"Did you mean vocabulary\?"),
        (["corpus=a", "vocabulary=b", "train.epoch=3"], r"Did you mean train.epochs\?"),
        (["corpus=a", "vocabulary=b", "evaluate.x={files: c, typ: d}"], r"Did you mean evaluate.x.type\?"),
        (["corpus=a", "vocabulary=b", "denoise.folds=1"], "denoise.folds is '1'.*2"),
        (["corpus=a", "b.xml"], "Write key=value"),
    ],
)
def test_mistakes_are_explained(overrides, message):
    with pytest.raises(InputError, match=message):
        load_recipe("chemicals", overrides)


@pytest.mark.parametrize(
    ("content", "message"),
    [("a: [", "not valid YAML"), ("", "no settings"), ("a: 1\na: 2", "line 2.*twice"), ("extends: r.yaml", "itself")],
)
def test_bad_files_are_explained(write, content, message):
    with pytest.raises(InputError, match=message):
        load_recipe(write("r.yaml", content))


def test_the_settings_page_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "docs/make_settings.py"], text=True)
    assert made == (ROOT / "docs/settings.md").read_text()


@pytest.mark.parametrize("name", sorted(file.stem for file in BUILT_IN.glob("*.yaml")))
def test_each_built_in_recipe_and_each_of_its_rows_is_valid(name):
    inputs = ["corpus=a", "vocabulary=b", "evaluate.test=c", "evaluate.dev=d"]
    gold = ["gold.train=e", "gold.dev=f"] if name.startswith(("medmentions", "ishigaki", "tatsumi-table-3")) else []
    recipe = load_recipe(name, inputs + gold)
    rows = [seeds[0] for seeds in variants(recipe).values()]
    assert len({row.model_dump_json() for row in rows}) == len(recipe.compare.rows if recipe.compare else [])


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("chemicals-ablation", [], "Add evaluate.dev=PATH"),
        ("medmentions", ["gold.train=c"], "Add gold.dev=PATH"),
        ("chemicals", ["gold.train=c", "train.unsure=d"], "erase gold labels"),
        ("chemicals", ["train.embeddings=subwords"], "as in subwords:1000"),
    ],
)
def test_settings_that_do_not_fit_are_explained(name, overrides, message):
    with pytest.raises(InputError, match=message):
        load_recipe(name, ["corpus=a", "vocabulary=b", *overrides])


def test_a_default_that_is_written_out_is_the_same_setting():
    recipe = load_recipe("chemicals", ["corpus=a", "vocabulary=b"])
    assert key_of(varied(recipe, "row").train) == key_of(recipe.train)


def test_the_chemical_patterns():
    pattern = load_recipe("chemicals", ["corpus=a", "vocabulary=b"]).match.patterns["Chemical"]
    text = "H2O2, NaCl, Fe(III), MK-801, GSK249320; not CNS, CD133, CA-125, ATCC25922, NCT0123456 or 90 mm Hg."
    assert re.findall(pattern, text) == ["H2O2", "NaCl", "Fe(III)", "MK-801", "GSK249320"]
