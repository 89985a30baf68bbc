"""Shows scores."""

import json
from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Table

from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import score
from ditrain.formats.reading import read_files
from ditrain.settings.inputs import GoldSettings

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


def print_scores(gold: str, predicted: str, kind: str | None, as_json: bool) -> None:
    counts = score(read_gold(GoldSettings(files=[gold], type=kind)), read_files([predicted]), kind)
    report = {measure: count.report() for measure, count in counts.items()}
    if as_json:
        print(json.dumps(report, indent=1))
    else:
        Console().print(score_table([], [([], report)]))
