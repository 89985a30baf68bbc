"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import atexit
import os
import signal
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from ditrain import InputError, __version__
from ditrain.errors import explained

app = typer.Typer(
    help="Train an entity tagger and linker from a vocabulary and raw text, without hand labels.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_INTERRUPTED = 130

Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders, wildcards, or - for standard input.")]
Out = Annotated[str, Option(metavar="PATH", help="A folder for Parquet, a file, or - for standard output.")]
Format = Annotated[
    str | None,
    Option(
        help="parquet, jsonl, pubtator, bioc, bioc-json, brat, conll, tsv, csv or html. By default, as --out is named."
    ),
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a file that ditrain did not write, or other inputs' results.")
]
ModelFolder = Annotated[str, Option(metavar="DIR", help="The model folder of a run.")]
AnyModel = Annotated[
    str | None, Option(metavar="DIR", help="The model folder of a run. By default, the built-in chemical tagger.")
]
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
def run(
    recipe: RecipeName,
    overrides: Overrides = None,
    out: RunFolder = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would run and what is cached.")] = False,
) -> None:
    """Run a recipe, skipping whatever is already done."""
    from jobs.pipeline import plan_recipe, run_recipe

    (plan_recipe if dry_run else run_recipe)(recipe, overrides or [], out)


@app.command(epilog=_example("fetch medline --first 10"))
def fetch(
    source: Annotated[str, Argument(metavar="SOURCE", help="medline, mesh, ctd, medmentions, wikiumls or wikipedia.")],
    out: Annotated[str | None, Option(metavar="DIR", help="By default $DITRAIN_DATA, where recipes look.")] = None,
    first: Annotated[int | None, Option(min=1, metavar="N", help="Only Medline's first N files.")] = None,
    contact: Annotated[
        str | None, Option(metavar="EMAIL", help="Sent with each request. Wikipedia asks for it.")
    ] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="A server that has the same paths.")] = None,
) -> None:
    """Download public data, going on from where it stopped."""
    from jobs.fetch import fetch_source

    fetch_source(source, out, first, contact, mirror)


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


@app.command(epilog=_example("annotate paper.txt --out -"))
def annotate(
    inputs: Inputs,
    out: Out,
    model: AnyModel = None,
    format: Format = None,
    teacher: Annotated[bool, Option("--teacher", help="Tag with the slow network that taught the student.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Find and link mentions with a trained model."""
    from jobs.commands import Job, annotate_files

    annotate_files(Job(inputs, out, format, overwrite), model, teacher=teacher)


@app.command(epilog=_example("link mentions.jsonl --model runs/chemicals/model --out linked.jsonl"))
def link(inputs: Inputs, model: ModelFolder, out: Out, format: Format = None, overwrite: Overwrite = False) -> None:
    """Link the mentions that the documents already have."""
    from jobs.commands import Job, annotate_files

    annotate_files(Job(inputs, out, format, overwrite), model, link_only=True)


@app.command(epilog=_example("evaluate gold.pubtator predicted.jsonl --type Chemical"))
def evaluate(
    gold: Annotated[str, Argument(metavar="GOLD", help="Documents with the right mentions.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="The same documents, annotated.")],
    type: Annotated[list[str] | None, Option(help="Score only mentions of this type.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score predictions: exact-span and linking precision, recall and F1."""
    from jobs.reporting import print_scores

    print_scores(gold, predicted, type or [], as_json)


@app.command(epilog=_example("new-names runs/chemicals/annotations --model runs/chemicals/model --out new.tsv"))
def new_names(
    inputs: Annotated[list[str], Argument(metavar="ANNOTATED...", help="Documents that have mentions.")],
    model: ModelFolder,
    out: Annotated[str, Option(metavar="FILE", help="A .tsv or .csv file, or - for standard output.")],
    min_documents: Annotated[int, Option(min=1, help="Leave out names that are in fewer.")] = 1,
    overwrite: Overwrite = False,
) -> None:
    """Rank the names that were found and that the vocabulary lacks."""
    from jobs.new_names import write_new_names

    write_new_names(inputs, model, out, min_documents, overwrite)


@app.command(epilog=_example("report runs/chemicals"))
def report(run: Annotated[str, Argument(metavar="RUN", help="The folder of a finished run.")]) -> None:
    """Write a run's report.html again."""
    from ditrain.report.run import write_report
    from ditrain.storage import absolute

    print(write_report(absolute(run)))


@app.command(epilog=_example("serve --model runs/chemicals/model"))
def serve(
    model: AnyModel = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
) -> None:
    """Annotate over HTTP: a JSON endpoint, and a page to paste text into."""
    from jobs.serve import serve

    serve(model, host, port)


def _stop() -> None:
    """Ray's threads can abort an interpreter that shuts down under them, and downloads would hold it up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print("\nStopped. Finished work is kept; run the same command to go on.", file=sys.stderr, flush=True)
    atexit._run_exitfuncs()
    os._exit(_INTERRUPTED)


def main() -> None:
    try:
        app(prog_name="ditrain")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            _stop()
        raise
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {explained(error)}")
