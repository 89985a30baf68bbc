"""Runs a recipe: all of its stages, or one and those that it needs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ditrain import storage
from ditrain.errors import InputError
from ditrain.settings import Recipe
from jobs.annotate import annotate
from jobs.check import check
from jobs.define import define
from jobs.denoise import denoise
from jobs.evaluate import evaluate
from jobs.pretrain import pretrain
from jobs.recipe import load_recipe
from jobs.reporting import score_table
from jobs.runtime.outputs import check_shared, claimed
from jobs.runtime.progress import console
from jobs.runtime.stages import Run, Stage
from jobs.train import train
from jobs.train_linker import train_linker
from jobs.tune import tune

STAGES: dict[str, Callable[[Run], Stage | None]] = {
    "pretrain": pretrain,
    "denoise": denoise,
    "train": train,
    "define": define,
    "train-linker": train_linker,
    "tune": tune,
}


def run_recipe(name: str, overrides: Sequence[str], out: str | None, only: str | None = None) -> Run:
    recipe = load_recipe(name, overrides)
    run = Run(recipe, storage.absolute(out or f"runs/{Path(name).stem}"))
    inputs = storage.expand(_inputs(recipe))
    if inside := [file for file in inputs if file.startswith(f"{run.folder}/")]:
        raise InputError(f"The input {inside[0]} is inside the run's own folder. Give --out another folder.")
    with claimed(run.folder, "run"):
        check_shared(run.folder, inputs)
        check(run)
        if only:
            _run_one(run, only)
        else:
            _run_all(run)
    return run


def _inputs(recipe: Recipe) -> list[str]:
    gold = [path for split in recipe.gold_sets for path in [*split.files, split.ids] if path]
    return [*recipe.corpus, *recipe.vocabulary.files, *gold, *recipe.to_annotate]


def _run_one(run: Run, name: str) -> None:
    if name == "pretrain" and not run.recipe.corpus:
        raise InputError("pretrain needs raw text. Add corpus=PATH.")
    stage = STAGES[name](run)
    if stage is None:
        cause = "it has no define section. Add define={}" if name == "define" else "its vocabulary has no ids"
        raise InputError(f"This recipe has nothing for {name} to do: {cause}.")
    console.print(f"\nOutput  {stage.folder}")


def _run_all(run: Run) -> None:
    train(run)
    definitions, annotations, scores = define(run), annotate(run), evaluate(run)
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
