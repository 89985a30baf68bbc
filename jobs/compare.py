"""`compare`: a recipe run in several ways and on several seeds, as one table beside the published figures."""

import re
import statistics
from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ditrain import storage
from ditrain.errors import InputError
from ditrain.evaluation.significance import paired_p_value
from ditrain.report.run import beside
from ditrain.settings.experiments import Comparison
from ditrain.settings.recipe import Recipe
from jobs.check import check
from jobs.evaluate import evaluate, scorings
from jobs.examples import features
from jobs.recipe import varied
from jobs.runtime.progress import console
from jobs.runtime.stages import Run

Figures = dict[str, dict[str, list[float]]]
"""By row and column, a figure for each seed."""


def variants(recipe: Recipe) -> dict[str, list[Recipe]]:
    """For each row, a recipe for each seed."""
    table = recipe.compare
    if not table:
        return {}
    seeds = [{"train": {"seed": seed}} for seed in table.seeds] or [{}]
    return {name: [varied(recipe, name, row.set, seed) for seed in seeds] for name, row in table.rows.items()}


def row_runs(base: Run) -> dict[str, list[Run]]:
    """The runs share their stages, so what two rows have in common is done once."""
    return {
        name: [Run(recipe, _folder(base, number, name, recipe), base.folder, told=base.told) for recipe in recipes]
        for number, (name, recipes) in enumerate(variants(base.recipe).items(), 1)
    }


def compare(base: Run, table: Comparison) -> None:
    runs = row_runs(base)
    for group in runs.values():
        check(group[0])
    figures: Figures = {}
    for name, group in runs.items():
        facts = [_facts(name, run) for run in group]
        figures[name] = {
            heading: [figure for known in facts if (figure := _look_up(known, path)) is not None]
            for heading, path in table.columns.items()
        }
    if table.significance:
        first, *others = (_by_document(group[0], table.significance) for group in runs.values())
        for row, counts in zip(figures.values(), [None, *others], strict=True):
            row["p"] = [paired_p_value(first, counts)] if first and counts and len(first) == len(counts) > 1 else []
    storage.write_json(f"{base.folder}/comparison.json", figures)
    Console(width=1000).print("", _table(table, figures))  # a narrow terminal may wrap a line, but not cut a name
    console.print(f"\nModels   {base.folder}/rows\nFigures  {base.folder}/comparison.json")
    for heading, path in table.columns.items():
        if not any(row[heading] for row in figures.values()):
            raise InputError(f"No row has a figure {path!r}. Write GOLD-SET/span/f1 or STAGE/seconds, and run again.")


def _folder(base: Run, number: int, name: str, recipe: Recipe) -> str:
    words = "-".join(re.findall(r"\w+", name.lower()))
    return f"{base.folder}/rows/{number}-{words}-seed-{recipe.train.seed}"


def _facts(name: str, run: Run) -> dict[str, Any]:
    console.print(Text(f"\n{name}, seed {run.recipe.train.seed}", "bold"))
    if run.recipe.train.method != "dictionary":
        features(run)  # a finished tagger would not ask for this stage, and its time would be missing
    scores = {test: reports["model"] for test, reports in evaluate(run).items()}
    return {name: {"seconds": run.seconds[name], **stage.summary} for name, stage in run.stages.items()} | scores


def _by_document(run: Run, path: str) -> list[list[int]] | None:
    test, _, measure = path.partition("/")
    return dict(storage.read_json(beside(scorings(run)[test].path, "by-document"))).get(measure)


def _look_up(facts: Any, path: str) -> float | None:
    for part in path.split("/"):
        facts = facts.get(part) if isinstance(facts, Mapping) else None
    return facts if isinstance(facts, int | float) else None


def _table(settings: Comparison, figures: Figures) -> Table:
    caption = f"Mean ± standard deviation over {len(settings.seeds)} seeds." if len(settings.seeds) > 1 else None
    table = Table("", box=None, header_style="bold", caption=caption, caption_justify="left")
    for heading in next(iter(figures.values())):
        table.add_column(Text(heading), justify="right")
    for name, row in settings.rows.items():
        table.add_row(Text(name), *map(_cell, figures[name].values()))
        if row.published:
            cells = (
                _cell([row.published[heading]]) if heading in row.published else "" for heading in settings.columns
            )
            table.add_row("  published", *cells, style="dim")
    return table


def _cell(figures: list[float]) -> str:
    if not figures:
        return ""
    middle = statistics.mean(figures)
    mean = f"{middle:.2g}" if 0 < middle < 0.1 else f"{middle:,.2f}".removesuffix(".00")
    return f"{mean} ±{statistics.stdev(figures):.2f}" if len(figures) > 1 else mean
