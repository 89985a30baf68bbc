import gzip
import json
import subprocess
import sys

import pytest

from jobs.runtime.outputs import claimed
from tests.support import ROOT, SAMPLE, assert_refused, citation, ditrain, medline

NAMES, GOLD = SAMPLE / "vocabulary.jsonl", SAMPLE / "test.pubtator"


def test_help_and_import_load_nothing_heavy():
    code = "import sys, ditrain, jobs.cli; print({'torch', 'ray', 'flair', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_match_to_standard_output(write):
    names = write("names.csv", "id,name,type\nMESH:D001241,aspirin,Chemical\n")
    result = ditrain("match", write("123.txt", "Aspirin works."), "--dictionary", names, "--out", "-")
    mention = {"start": 0, "end": 7, "text": "Aspirin", "type": "Chemical", "concept_id": "MESH:D001241", "score": 1}
    assert json.loads(result.stdout) == {"id": "123", "text": "Aspirin works.", "mentions": [mention]}


@pytest.mark.parametrize("out", ["folder", "a.pubtator"])
def test_match_then_evaluate(tmp_path, out):
    for _ in range(2):
        assert ditrain("match", GOLD, "--dictionary", NAMES, "--out", tmp_path / out).returncode == 0
    scores = json.loads(ditrain("evaluate", GOLD, tmp_path / out, "--type", "Chemical", "--json").stdout)
    assert (scores["span"]["correct"], scores["span"]["gold"], scores["linked"]["f1"]) == (34, 38, 100)
    assert [path.name for path in tmp_path.iterdir()] == [out]


def test_evaluate_reads_standard_input_and_names_what_it_could_not_pair():
    result = ditrain("evaluate", GOLD, "-", "--json", input=GOLD.read_text().split("\n\n")[0] + "\n")
    assert json.loads(result.stdout)["span"]["precision"] == 100
    assert "such as demo-48, have no prediction" in result.stderr
    assert_refused(ditrain("evaluate", GOLD, GOLD, "--type", "Chemical", "--type", "Disease"), "one --type")


def test_bad_input_gets_one_message(write, tmp_path):
    cut = write("cut.xml.gz", gzip.compress(medline(citation(1, "Zinc")).encode())[:-12])
    out = ["--out", tmp_path / "out"]
    assert_refused(ditrain("match", "missing.xml", "--dictionary", NAMES, *out), "missing.xml", "does not exist")
    assert_refused(ditrain("match", cut, "--dictionary", NAMES, *out), "cut.xml.gz", "cut off")
    assert_refused(ditrain("match", GOLD, "--dictionary", write("v.txt", "\n"), *out), "v.txt", "no names")
    assert_refused(ditrain("annotate", GOLD, "--model", tmp_path, *out), "not a model")
    assert_refused(ditrain("run", "demo", "train.epoch=1", *out), "Did you mean train.epochs")
    assert_refused(ditrain("run", "demo", f"annotate={cut}", "--out", tmp_path / "run"), "cut.xml.gz", "cut off")


def test_other_peoples_files_are_not_overwritten(write, tmp_path):
    mine = write("mine/notes.jsonl", "precious")
    match = ["match", GOLD, "--dictionary", NAMES, "--out"]
    assert_refused(ditrain(*match, mine), "did not write it")
    assert_refused(ditrain(*match, tmp_path / "mine"), "new folder")
    assert_refused(ditrain("run", "demo", "--dry-run", "--out", tmp_path / "mine"), "new folder")
    assert_refused(ditrain("match", mine, "--dictionary", NAMES, "--out", mine, "--overwrite"), "output would go")
    assert (tmp_path / "mine/notes.jsonl").read_text() == "precious"
    assert ditrain(*match, mine, "--overwrite").returncode == 0


def test_an_output_folder_inside_the_input_keeps_its_results(write, tmp_path):
    options = ["--dictionary", NAMES, "--out", tmp_path / "out"]
    write("a.txt", "Zinc")
    assert ditrain("match", tmp_path, *options).returncode == 0
    assert "already done" in ditrain("match", tmp_path, *options).stderr
    assert_refused(ditrain("match", write("b.txt", "Zinc"), *options), "a.parquet", "earlier inputs")


def test_two_runs_cannot_share_a_folder(tmp_path):
    with claimed(str(tmp_path), "dataset"):
        assert_refused(ditrain("match", GOLD, "--dictionary", NAMES, "--out", tmp_path), "Another ditrain")
