"""The report of a run: one page, made from what its stages left."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ditrain import __version__, storage
from ditrain.artifacts import PROGRESS
from ditrain.corpus.new_names import new_names
from ditrain.documents import Document
from ditrain.errors import InputError
from ditrain.formats import jsonl, parquet
from ditrain.formats.writing import new_text
from ditrain.matching.matcher import Matcher
from ditrain.report.pages import template

RECORD = "run.json"
_SAMPLE, _SAMPLE_FILES = 20_000, 10
_NAMES, _NEW_NAMES, _EXAMPLES = 100, 25, 5


def write_report(run: str) -> str:
    """Returns the page's path."""
    if not storage.exists(f"{run}/{RECORD}"):
        raise InputError(f"{run} has no {RECORD}. Give the --out folder of a finished `ditrain run`, or run it again.")
    record = storage.read_json(f"{run}/{RECORD}")
    stages = record["stages"]
    folders = {name: f"{run}/{stage['folder']}" for name, stage in stages.items()}
    matched = Counter(
        m.text.lower() if m.text.istitle() and len(m.text) > 3 else m.text
        for d in _sample(folders.get("match"))
        for m in d.mentions
    )
    annotated = (d for d in _sample(folders.get("annotate")) if d.mentions and len(d.text) < 5000)
    trials = stages["tune"]["summary"]["search"] if "tune" in stages else []
    content = {
        "stages": stages,
        "scores": {name: _scores(f"{run}/{path}") for name, path in record["scores"].items()},
        "examples": list(islice(annotated, _EXAMPLES)),
        "matched": matched.most_common(_NAMES),
        "new_names": _new_names(folders),
        "dropped": dict(_files(folders.get("denoise"), "dropped.json")).get(""),
        "curves": {
            f"{stage} {part}": progress["loss"]
            for stage in ("pretrain", "denoise", "train", "distill", "fine-tune", "train-linker")
            for part, progress in _files(folders.get(stage), PROGRESS)
        },
        "search": [
            {key: round(value, 3) for key, value in trial.items() if key != "folder"}
            for trial in sorted(trials, key=lambda trial: (-trial["share"], -trial["f1"]))
        ],
        "definitions": dict(_files(folders.get("fine-tune"), "examples.json")),
    }
    with new_text(page := f"{run}/report.html") as file:
        file.write(template("report").render(content, name=run.rpartition("/")[2], version=__version__, sample=_SAMPLE))
    return page


def _sample(folder: str | None) -> Iterator[Document]:
    """From files spread over the dataset."""
    names = [name for name in storage.children(folder) if name.endswith(".parquet")] if folder else []
    chosen = names[:: -(1 + len(names) // _SAMPLE_FILES)]
    return (
        document for name in chosen for document in islice(parquet.read(f"{folder}/{name}"), _SAMPLE // len(chosen))
    )


def _files(folder: str | None, name: str) -> Iterator[tuple[str, Any]]:
    """The JSON files of this name in a stage's folder and those just under it, each by its folder."""
    for part in ["", *storage.children(folder)] if folder else []:
        if storage.exists(path := "/".join(filter(None, [folder, part, name]))):
            yield part, storage.read_json(path)


def _new_names(folders: dict[str, str]) -> list[tuple[object, ...]]:
    if not ("annotate" in folders and storage.exists(folders.get("matcher", ""))):
        return []
    found = new_names(_sample(folders["annotate"]), Matcher(storage.local(folders["matcher"])).listed)
    return [(new.name, new.mentions, new.documents, new.example) for new in found[:_NEW_NAMES]]


def beside(scores: str, name: str) -> str:
    """`by-document` has the model's counts for each measure and document. `details` is for the report."""
    return f"{scores.removesuffix('.json')}-{name}.json"


def _scores(path: str) -> dict[str, object]:
    details = storage.read_json(beside(path, "details"))
    rows = [
        (system, measure, *(f"{got[rate]:.1f}" for rate in ("precision", "recall", "f1")), got["gold"])
        for system, report in [*storage.read_json(path).items(), ("model", details["parts"])]
        for measure, got in report.items()
    ]
    errors = {kind: [jsonl.checked_document(each, path) for each in found] for kind, found in details["errors"].items()}
    return {"rows": rows, "errors": errors}
