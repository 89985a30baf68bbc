"""Comparisons, on real Ray."""

import json

import pytest

import ditrain as library
from ditrain.formats.reading import read_files
from tests.support import assert_refused, ditrain

RECIPE = """extends: demo
gold: null
define: null
linker: null
denoise: null
pretrain: {hidden: 32, characters: 60000}
glove: {width: 16, min_count: 1}
hide: {names: 0.3, documents: 0.3}
train: {embeddings: ["subwords:200", glove], swaps: 0, keep_dictionary: false, min_batches: 100, unsure: unsure.txt}
compare:
  significance: hidden-names/span
  columns: {hidden: hidden-names/span/recall, all: all-names/span/precision, ppl: pretrain/forward perplexity}
  rows:
    Dictionary: {set: {train: {method: dictionary}}, published: {all: 12.34}}
    "[AutoNER]": {set: {train: {method: tie-or-break}}}
"""


@pytest.fixture
def recipe(write):
    write("unsure.txt", "body weight\n")
    return write("table.yaml", RECIPE)


def test_a_table_of_methods_on_hidden_names(recipe, tmp_path):
    result = ditrain("run", recipe, "--out", tmp_path / "run")
    assert result.returncode == 0, result.stderr
    figures = json.loads((tmp_path / "run/comparison.json").read_text())
    assert figures["Dictionary"]["hidden"] == [0]
    assert figures["Dictionary"]["ppl"] == figures["Dictionary"]["p"] == []
    assert 0 < figures["[AutoNER]"]["p"][0] <= 1
    assert figures["[AutoNER]"]["all"][0] > 80
    assert 1 < figures["[AutoNER]"]["ppl"][0] < 100
    assert [line.split()[0] for line in result.stdout.splitlines()[-3:]] == ["Dictionary", "published", "[AutoNER]"]
    assert "12.34" in result.stdout

    [hidden] = tmp_path.glob("run/stages/hide-*/hidden-names.jsonl")
    sentences = list(read_files([str(hidden)]))
    dictionary = library.load(tmp_path / "run/rows/1-dictionary-seed-0/model")
    assert not any(dictionary.annotate(m.text).mentions for sentence in sentences for m in sentence.mentions)
    assert ditrain("run", recipe, "--out", tmp_path / "run").stdout == result.stdout


def test_a_bad_row_is_refused_before_any_work(recipe, tmp_path):
    result = ditrain("run", recipe, "compare.rows.Dictionary.set.train.epoch=2", "--out", tmp_path / "run")
    assert_refused(result, "compare.rows.Dictionary.set", "Did you mean train.epochs")
    assert not (tmp_path / "run").exists()
