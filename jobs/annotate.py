"""`annotate`: runs the finished model over documents."""

from jobs.distill import distill
from jobs.model import annotating, assemble
from jobs.runtime.datasets import Dataset, Pass, build_stage
from jobs.runtime.stages import Run, step
from jobs.train_linker import train_linker
from jobs.tune import tune


@step
def model(run: Run) -> Pass:
    """The pass that the finished model makes."""
    student, scorer, search, folder = distill(run), train_linker(run), tune(run), f"{run.folder}/model"
    parts = {"student": f"{student.folder}/student"} if student else {}
    if scorer and search:
        parts["linker"] = f"{scorer.folder}/linker"
        parts["linker/combiner"] = f"{search.folder}/{search.summary['best']['folder']}/combiner"
    return annotating(assemble(run, folder, parts, student, search), folder)


@step
def annotate(run: Run) -> Dataset | None:
    paths = run.recipe.to_annotate
    return build_stage(run, model(run), paths, f"{run.folder}/annotations") if paths else None
