"""Runs a recipe: all of its stages, or one and those that it needs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ditrain import listing, storage
from ditrain.errors import InputError
from ditrain.report.run import RECORD, write_report
from ditrain.settings.fields import CHARACTERS, is_own_embedding, split_prefix
from ditrain.settings.recipe import Recipe
from jobs.annotate import annotate
from jobs.check import check
from jobs.compare import compare, row_runs, variants
from jobs.define import define
from jobs.denoise import denoise
from jobs.distill import distill
from jobs.evaluate import evaluate, scorings
from jobs.match import match
from jobs.pretrain import language_models, pretrain
from jobs.recipe import load_recipe
from jobs.reporting import score_table
from jobs.runtime.outputs import check_apart, check_free, check_shared, claimed, target_of
from jobs.runtime.progress import bar, console
from jobs.runtime.stages import NotRunError, Run, Stage
from jobs.train import train
from jobs.train_linker import train_linker
from jobs.tune import tune

STAGES: dict[str, Callable[[Run], Stage | None]] = {
    "denoise": denoise,
    "train": train,
    "distill": distill,
    "define": define,
    "train-linker": train_linker,
    "tune": tune,
}
_NO_LINKER = "its linker is null, or its vocabulary has no ids"
_IDLE = {
    "denoise": "train.method is dictionary",
    "train": "train.method is dictionary",
    "distill": "distill is null, there is no network, hide is set, or the corpus has fewer than distill.min_documents",
    "define": "it has no define section. Add define={}",
}


def _prepared(name: str, overrides: Sequence[str], out: str | None) -> tuple[Run, list[str]]:
    """The run, and its input files."""
    recipe = load_recipe(name, overrides)
    run = Run(recipe, storage.absolute(out or f"runs/{Path(name).stem}"))
    recipes = [recipe, *(seeds[0] for seeds in variants(recipe).values())]
    inputs = listing.expand(list(dict.fromkeys(path for each in recipes for path in _inputs(each))))
    check_apart(target_of(run.folder), inputs)
    return run, inputs


def plan_recipe(name: str, overrides: Sequence[str], out: str | None) -> None:
    """Writes nothing. What follows an unfinished stage would run too, if that stage leaves it anything to do."""
    base = _prepared(name, overrides, out)[0]
    check_free(base.folder, "run")
    rows = row_runs(base) or {"": [base]}
    for row, run in ((row, replace(run, dry=True)) for row, runs in rows.items() for run in runs):
        if row:
            print(f"{row}, seed {run.recipe.train.seed}")
        for stage, step in _wanted(run.recipe).items():
            try:
                state = "cached" if step(run) else None
            except NotRunError:
                state = "would run"
            if state:
                print(f"{'  ' * bool(row)}{stage:<14}{state}")


def _wanted(recipe: Recipe) -> dict[str, Callable[[Run], object]]:
    network, weak = recipe.train.method != "dictionary", not recipe.tagger_gold
    learns = network and any(map(is_own_embedding, recipe.embeddings))
    steps = {"match": match, "pretrain": pretrain, **STAGES, "annotate": annotate, "evaluate": scorings}
    unwanted = {
        "match": not (recipe.corpus and (recipe.linker or (network and (weak or learns or recipe.distill)))),
        "pretrain": not learns,
        "denoise": not (weak and recipe.denoise),
        "evaluate": not (recipe.evaluate or recipe.hide),
    }
    return {name: step for name, step in steps.items() if not unwanted.get(name)}


def run_recipe(name: str, overrides: Sequence[str], out: str | None, only: str | None = None) -> Run:
    run, inputs = _prepared(name, overrides, out)
    recipe = run.recipe
    with claimed(run.folder, "run"):
        check_shared(run.folder, inputs)
        check(run)
        if only:
            _run_one(run, only)
        elif recipe.compare:
            compare(run, recipe.compare)
        else:
            _run_all(run)
    return run


def _inputs(recipe: Recipe) -> list[str]:
    listed = [path for section in (recipe.vocabulary, *recipe.gold_sets) for path in section.files + section.beside]
    models = [path for _, path in map(split_prefix, recipe.embeddings) if storage.absolute(path) == path]
    return [*recipe.corpus, *listed, *recipe.to_annotate, *recipe.train.unsure, *models]


def _run_one(run: Run, name: str) -> None:
    if name == "pretrain":
        stages = list(pretrain(run).values()) or [language_models(run, CHARACTERS)]
    else:
        stages = list(filter(None, [STAGES[name](run)]))
    if not stages:
        raise InputError(f"This recipe has nothing for {name} to do: {_IDLE.get(name, _NO_LINKER)}.")
    console.print()
    for stage in stages:
        console.print(f"Output  {stage.folder}")


def _run_all(run: Run) -> None:
    train(run)
    distill(run)
    definitions, annotations, scores = define(run), annotate(run), evaluate(run)
    with bar("writing the report"):
        page = _report(run)
    if scores:
        reports = [((name, system), report) for name, by in scores.items() for system, report in by.items()]
        console.print()
        console.print(score_table(["gold set", "system"], reports))
    console.print(f"\nModel        {run.folder}/model")
    for label, stage in (("Annotations", annotations), ("Definitions", definitions)):
        if stage:
            console.print(f"{label:<13}{stage.folder}")
    if scores:
        console.print(f"Scores       {run.folder}/scores.json")
    console.print(f"Report       {page}")


def _report(run: Run) -> str:
    """Paths in the record are within the run's folder, so that it can be moved."""
    within = partial(os.path.relpath, start=run.folder)
    stages = {
        name: {"folder": within(stage.folder), "seconds": run.seconds[name], "summary": stage.summary}
        for name, stage in run.stages.items()
    }
    scores = {name: within(job.path) for name, job in scorings(run).items()}
    storage.write_json(f"{run.folder}/{RECORD}", {"stages": stages, "scores": scores})
    return write_report(run.folder)
