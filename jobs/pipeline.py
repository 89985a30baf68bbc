"""Runs a recipe: all of its stages, or one and those that it needs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ditrain import storage
from ditrain.errors import InputError
from ditrain.settings.fields import CHARACTERS, split_prefix
from ditrain.settings.recipe import Recipe
from jobs.annotate import annotate
from jobs.check import check
from jobs.compare import compare, variants
from jobs.define import define
from jobs.denoise import denoise
from jobs.distill import distill
from jobs.evaluate import evaluate
from jobs.pretrain import language_models, pretrain
from jobs.recipe import load_recipe
from jobs.reporting import score_table
from jobs.runtime.outputs import check_shared, claimed
from jobs.runtime.progress import console
from jobs.runtime.stages import Run, Stage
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
    "distill": "distill is null, there is no network, or the corpus has fewer than distill.min_documents",
    "define": "it has no define section. Add define={}",
}


def run_recipe(name: str, overrides: Sequence[str], out: str | None, only: str | None = None) -> Run:
    recipe = load_recipe(name, overrides)
    run = Run(recipe, storage.absolute(out or f"runs/{Path(name).stem}"))
    recipes = [recipe, *(seeds[0] for seeds in variants(recipe).values())]
    inputs = storage.expand(list(dict.fromkeys(path for each in recipes for path in _inputs(each))))
    if inside := [file for file in inputs if file.startswith(f"{run.folder}/")]:
        raise InputError(f"The input {inside[0]} is inside the run's own folder. Give --out another folder.")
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
    distill(run)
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
