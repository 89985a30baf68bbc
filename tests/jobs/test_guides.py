"""Runs the commands of each guide as they are written, on the sample, with smaller networks."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.support import ROOT, SAMPLE, ditrain

SMALL = "train.embeddings=characters pretrain.hidden=48 pretrain.characters=200000 pretrain.window=64 denoise=null"
SMALL += " train.hidden=48"
PRELUDE = f"""set -eo pipefail
ditrain() {{
    case "$1 $2" in
    "run tagger") python -m jobs "$@" {SMALL} train.batch_tokens=300 train.min_batches=150 linker=null ;;
    "run link") python -m jobs "$@" tune.trials=2 ;;
    *) python -m jobs "$@" ;;
    esac
}}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import ditrain as library
    from ditrain.settings.inputs import VocabularySettings
    from ditrain.vocabulary.reading import read_vocabulary

    folder = tmp_path_factory.mktemp("guides")
    entities = read_vocabulary(VocabularySettings(files=str(SAMPLE / "vocabulary.jsonl"))).table.to_pylist()
    with (folder / "names.csv").open("w") as file:
        csv.writer(file).writerows(
            [("id", "name", "synonyms"), *((e["id"], e["names"][0], "|".join(e["names"][1:])) for e in entities)]
        )
    unseen = "".join(f'{{"id": "{d.id}", "text": "{d.text}"}}\n' for d in library.read(SAMPLE / "test.pubtator"))
    (folder / "abstracts.jsonl").write_text((SAMPLE / "corpus.jsonl").read_text() + unseen)
    (folder / "pubmed-set.nbib").write_text("PMID- 7\nTI  - Aspirin or\n      clozapine?\nAB  - We gave both.\n")
    (folder / "mentions.csv").write_text(
        "mention,sentence\nACA,We gave acetylsalicylic acid (ACA).\nqqq,\ntenoprazole,\n"
    )
    return folder


def follow(guide, folder):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / f"docs/guides/{guide}.md").read_text(), re.DOTALL):
        command = ["bash", "-c", PRELUDE + code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        printed += result.stdout
    return printed


def column(file, name):
    return [row[name] for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())]


def test_a_pubmed_export(folder):
    follow("pubmed-export", folder)
    assert column(folder / "chemicals.csv", "text") == ["Aspirin", "clozapine"]
    assert column(folder / "linked.csv", "concept_id") == ["DEMO:001", ""]


def test_an_ontology(folder):
    assert follow("own-ontology", folder).startswith("DEMO:001\nDEMO:001 ")
    assert column(folder / "linked-mentions.csv", "concept_id") == ["DEMO:001", "", ""]  # not omeprazole


def test_a_spreadsheet_of_names(folder):
    assert re.findall(r"(\S+) +would run", follow("own-tagger", folder))[:3] == ["match", "pretrain", "train"]
    new = column(folder / "new.csv", "name")
    assert new
    assert not {name.lower() for name in new} & {name.lower() for name in column(folder / "names.csv", "name")}
    assert set(new) & set(column(folder / "matched.csv", "text"))
    assert duckdb.sql(f"select count(*) from '{folder}/runs/tagger/annotations/*.parquet'").fetchall()[0][0] > 40
    (folder / "runs/tagger/report.html").unlink()
    assert ditrain("report", folder / "runs/tagger").returncode == 0
    assert new[0] in (folder / "runs/tagger/report.html").read_text()
