"""Whole runs, on real Ray."""

import json
import re
import shutil
import subprocess
import time
from contextlib import suppress

import psutil
import pyarrow.parquet as pq
import pytest

import ditrain as library
from ditrain.formats.reading import read_files
from tests.support import ROOT, assert_refused, command, ditrain


def ran(log):
    """The stages that did work."""
    return {name for name, took in re.findall(r"✓ (\S+) +(\S+)", log) if took != "cached"}


def outputs(folder):
    files = [*folder.glob("model/**/*.safetensors"), *folder.glob("stages/define-*/*.parquet"), folder / "scores.json"]
    stored = {str(file.relative_to(folder)): file.read_bytes() for file in files}
    return stored, list(read_files([str(folder / "annotations")]))


def test_every_stage_runs_and_ray_is_not_heard(finished):
    stages = {
        "match",
        "pretrain",
        "denoise",
        "train",
        "distill",
        "define",
        "train-linker",
        "tune",
        "annotate",
        "evaluate",
    }
    assert stages <= ran(finished.log)
    progress = finished.log[: finished.log.index("\n\n")].splitlines()
    assert all(re.match(r"✓ |  [\w-]+: ", line) for line in progress), finished.log


def test_the_model_has_learnt(finished):
    scores = json.loads((finished.folder / "scores.json").read_text())["sample"]
    assert min(scores[system]["span"]["f1"] for system in ("teacher", "model")) > 70
    assert scores["linker on gold mentions"]["linked"]["f1"] > 90


def test_only_loopback_is_used(finished):
    assert {address.removeprefix("::ffff:") for address in finished.addresses} == {"127.0.0.1"}


def test_generated_definitions_are_marked(finished):
    [folder] = finished.folder.glob("stages/define-*")
    rows = pq.read_table(folder).to_pylist()
    assert len(rows) == 10
    assert {(row["generated"], row["source"]) for row in rows} == {
        (True, "generated:mesh"),
        (True, "generated:wikipedia"),
    }


def test_the_model_folder_stands_alone(finished, tmp_path):
    shutil.copytree(finished.folder / "model", tmp_path / "model")
    files = [file for file in tmp_path.rglob("*.*") if file.name != "automaton.bin"]
    assert {file.suffix for file in files} <= {".json", ".safetensors", ".arrow", ".npy", ".npz"}
    model = library.load(tmp_path / "model")
    annotated = list(read_files([str(finished.folder / "annotations")]))
    for ours, theirs in zip(model.annotate(annotated), annotated, strict=True):
        assert [mention[:5] for mention in ours.mentions] == [mention[:5] for mention in theirs.mentions]
    assert [document.mentions for document in model.annotate(["", " \n"])] == [[], []]
    assert model.annotate("x" * 300_000).id == "0"


def test_link_keeps_spans_and_uses_abbreviations(finished, write):
    text = "Patients took acetylsalicylic acid (ACA). ACA was better than qqq."
    mentions = [{"start": 42, "end": 45, "type": "Drug"}, {"start": 62, "end": 65}]
    given = write("in.jsonl", json.dumps({"id": "1", "text": text, "mentions": mentions}))
    linked = json.loads(ditrain("link", given, "--model", finished.folder / "model", "--out", "-").stdout)["mentions"]
    assert [(m["text"], m["type"], m["concept_id"]) for m in linked] == [
        ("ACA", "Drug", "DEMO:001"),
        ("qqq", "Entity", None),
    ]


def test_candidates_explain_the_link(finished):
    model = library.load(finished.folder / "model")
    document = model.annotate("Rats were given aspirin.")
    [(best, second)] = model.candidates(document, 2)
    assert (best.concept_id, best.score) == (document.mentions[0].concept_id, document.mentions[0].link_score)
    assert (best.name.lower(), best.components["exact"], second.components["exact"]) == ("aspirin", 1, 0)
    assert best.score > second.score
    assert model.candidates(library.Document("1", "Nothing.")) == []


def test_reruns_redo_only_what_changed(finished, recipe, tmp_path):
    shutil.copytree(finished.folder, tmp_path / "moved")
    run = ["run", recipe, "--out", tmp_path / "moved"]
    assert ran(ditrain(*run).stderr) == set()
    plan = ditrain(*run, "tune.trials=2", "--dry-run").stdout
    assert re.findall(r"(\S+) +would run", plan) == ["tune", "annotate", "evaluate"]
    assert plan.count("cached") == 7
    assert ran(ditrain(*run, "tune.trials=2").stderr) == {"tune", "annotate", "evaluate"}


@pytest.mark.cluster
def test_a_killed_run_resumes_to_the_same_output(finished, recipe, tmp_path):
    run = ["run", recipe, "--out", tmp_path]
    for sign in ("pretrain-*/*/progress.json", "denoise-*/fold-0/progress.json", "tune-*/trials/*/*/result.json"):
        process = psutil.Popen(command(*run), cwd=ROOT, stderr=subprocess.DEVNULL)
        while not any(tmp_path.glob(f"stages/{sign}")):
            assert process.poll() is None
            time.sleep(0.1)
        children = process.children(recursive=True)
        process.kill()
        for survivor in psutil.wait_procs(children, timeout=5)[1]:
            with suppress(psutil.NoSuchProcess):
                # Ray's agents wait a minute before they give up on their head. No worker may outlive the run.
                assert survivor.status() == psutil.STATUS_ZOMBIE or "Agent" in survivor.name()
                survivor.kill()
    result = ditrain(*run)
    assert ran(result.stderr) == {"tune", "annotate", "evaluate"}, result.stderr
    assert outputs(tmp_path) == outputs(finished.folder)


@pytest.mark.parametrize(
    ("setting", "words"),
    [("resources.gpus=999", "resources.gpus is 999"), ("train.workers=999", "train.workers is 999")],
)
def test_hardware_that_cannot_be_had_is_refused_first(recipe, tmp_path, setting, words):
    result = ditrain("run", recipe, setting, "--out", tmp_path)
    assert_refused(result, words)
    assert ran(result.stderr) == set()
