"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import os
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from ditrain import InputError, __version__

app = typer.Typer(
    help="Train an entity tagger and linker from a vocabulary and raw text, without hand labels.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders or wildcards.")]
Out = Annotated[str, Option(metavar="PATH", help="A folder for Parquet, a file, or - for standard output.")]
Format = Annotated[str | None, Option(help="parquet, jsonl, pubtator or tsv. By default, as --out is named.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a file that ditrain did not write, or other inputs' results.")
]
ModelFolder = Annotated[str, Option(metavar="DIR", help="The model folder of a run.")]
RecipeName = Annotated[str, Argument(metavar="RECIPE", help="A built-in recipe's name, or a YAML file.")]
Overrides = Annotated[list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Settings to change.")]
RunFolder = Annotated[str | None, Option(metavar="DIR", help="The run's folder. By default runs/RECIPE.")]


def _example(arguments: str) -> str:
    return f"\b\nExample:\n  ditrain {arguments}"


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ditrain {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show it.")] = False,
) -> None:
    pass


@app.command(epilog=_example("demo --out runs/demo"))
def demo(out: RunFolder = None) -> None:
    """Run every stage on a small bundled sample."""
    from jobs.demo import run_demo

    run_demo(out)


@app.command(epilog=_example("run chemicals corpus=medline/ vocabulary=CTD_chemicals.tsv.gz"))
def run(recipe: RecipeName, overrides: Overrides = None, out: RunFolder = None) -> None:
    """Run a recipe, skipping whatever is already done."""
    from jobs.pipeline import run_recipe

    run_recipe(recipe, overrides or [], out)


@app.command(epilog=_example("match medline/ --dictionary names.csv --out matched/"))
def match(
    inputs: Inputs,
    dictionary: Annotated[list[str], Option(metavar="FILE", help="A vocabulary. May be repeated.")],
    out: Out,
    format: Format = None,
    branch: Annotated[list[str] | None, Option(help="Keep this MeSH branch, such as D02. May be repeated.")] = None,
    type: Annotated[list[str] | None, Option(help="Keep entities of this type. May be repeated.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="NAME", help="Never match it. May be repeated.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find a vocabulary's names in documents."""
    from ditrain.settings.inputs import MatchSettings, VocabularySettings
    from jobs.commands import Job, match_files

    vocabulary = VocabularySettings(files=dictionary, branches=branch or [], types=type or [])
    match_files(Job(inputs, out, format, overwrite), vocabulary, MatchSettings(exclude=exclude or []))


def _add_stage(name: str, summary: str, example: str) -> None:
    @app.command(name, help=f"{summary}\n\nRuns the stages that it needs first.", epilog=_example(f"{name} {example}"))
    def stage(recipe: RecipeName, overrides: Overrides = None, out: RunFolder = None) -> None:
        from jobs.pipeline import run_recipe

        run_recipe(recipe, overrides or [], out, only=name)


_add_stage("pretrain", "Train the language models and GloVe.", "my.yaml pretrain.hidden=1024")
_add_stage("denoise", "Correct the dictionary's labels with k fold taggers.", "my.yaml denoise.folds=8")
_add_stage("train", "Train the tagger.", "my.yaml train.epochs=5")
_add_stage("distill", "Train a fast student from the tagger.", "my.yaml distill.documents=200000")
_add_stage("define", "Generate missing definitions with BART.", "my.yaml define.beams=4")
_add_stage("train-linker", "Train the linker's scorers.", "my.yaml linker.candidates=64")
_add_stage("tune", "Search for the best way to combine the linker's scores.", "my.yaml tune.trials=40")


@app.command(epilog=_example("annotate paper.txt --model runs/chemicals/model --out -"))
def annotate(inputs: Inputs, model: ModelFolder, out: Out, format: Format = None, overwrite: Overwrite = False) -> None:
    """Find and link mentions with a trained model."""
    from jobs.commands import Job, annotate_files

    annotate_files(Job(inputs, out, format, overwrite), model, link_only=False)


@app.command(epilog=_example("link mentions.jsonl --model runs/chemicals/model --out linked.jsonl"))
def link(inputs: Inputs, model: ModelFolder, out: Out, format: Format = None, overwrite: Overwrite = False) -> None:
    """Link the mentions that the documents already have."""
    from jobs.commands import Job, annotate_files

    annotate_files(Job(inputs, out, format, overwrite), model, link_only=True)


@app.command(epilog=_example("evaluate gold.pubtator predicted.jsonl --type Chemical"))
def evaluate(
    gold: Annotated[str, Argument(metavar="GOLD", help="Documents with the right mentions.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="The same documents, annotated.")],
    type: Annotated[str | None, Option(help="Score only mentions of this type.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score predictions: exact-span and linking precision, recall and F1."""
    from jobs.reporting import print_scores

    print_scores(gold, predicted, type, as_json)


def main() -> None:
    try:
        app(prog_name="ditrain")
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.filename else str(error)
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{reason}. Finished work is kept; fix this and run the same command again.")
