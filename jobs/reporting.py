"""Shows scores."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.console import Console
from rich.table import Table

from ditrain.documents import Document
from ditrain.errors import InputError
from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import score
from ditrain.formats.reading import read_files
from ditrain.settings.inputs import GoldSettings
from jobs.runtime.inputs import files_of
from jobs.runtime.progress import console

Report = Mapping[str, Mapping[str, float]]
"""Precision, recall, F1 and their counts, for each measure."""


def score_table(headings: list[str], reports: Iterable[tuple[Sequence[str], Report]]) -> Table:
    table = Table(*headings, "measure", box=None, header_style="bold")
    for heading in ("precision", "recall", "F1", "gold"):
        table.add_column(heading, justify="right")
    for names, report in reports:
        for measure, got in report.items():
            rates = (f"{got[rate]:.1f}" for rate in ("precision", "recall", "f1"))
            table.add_row(*names, measure, *rates, f"{got['gold']:,}")
    return table


def print_scores(gold: str, predicted: str, kinds: list[str], as_json: bool) -> None:
    if len(kinds) > 1:
        raise InputError("evaluate scores one --type, or all together. Run it once for each.")
    kind, paired = kinds[0] if kinds else None, set[str]()

    def noted(documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            paired.add(document.id)
            yield document

    with files_of([gold]) as gold_files, files_of([predicted]) as files:
        truth = read_gold(GoldSettings(files=gold_files, type=kind))
        counts = score(truth, noted(read_files(files)), kind)
    if alone := [document.id for document in truth if document.id not in paired]:
        console.print(f"{len(alone):,} gold documents, such as {alone[0]}, have no prediction and count as missed.")
    report = {measure: count.report() for measure, count in counts.items()}
    if as_json:
        print(json.dumps(report, indent=1))
    else:
        Console().print(score_table([], [([], report)]))
