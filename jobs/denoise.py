"""`denoise`: k fold taggers train at once, and each judges what it had no labels for."""

from functools import partial

from ditrain import storage
from ditrain.matching.matcher import Matcher
from ditrain.settings.tagging import TrainSettings
from ditrain.tagging.doubting import WordFolds
from ditrain.tagging.examples import Examples
from ditrain.tagging.filtering import write_filtered
from jobs.examples import embeddings, examples, training_set
from jobs.match import matcher
from jobs.runtime.fitting import fit_all
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, step


def network_key(settings: TrainSettings) -> object:
    """Leaves out the settings that other stages answer for."""
    return bool(settings.start_from), settings.model_dump(
        exclude={
            "embeddings",
            "start_from",
            "documents",
            "unsure",
            "swaps",
            "keep_dictionary",
            "join_parts",
            "whole_document",
        }
    )


@step
def denoise(run: Run) -> Stage | None:
    """The labelled sentences that the final tagger trains on; None if there is to be no tagger."""
    if run.recipe.train.method == "dictionary":
        return None
    labelled, settings = examples(run), run.recipe.denoise
    if run.recipe.tagger_gold or not settings:
        return labelled
    tagger = run.recipe.train.model_copy(update={"epochs": settings.epochs})

    def work(folder: str) -> dict[str, int]:
        method = _filter if settings.method == "filter" else _doubt
        return method(run, folder, [f"{folder}/fold-{fold}" for fold in range(settings.folds)], tagger)

    return run.stage("denoise", [labelled, embeddings(run), settings, network_key(tagger)], work)


def _filter(run: Run, folder: str, folds: list[str], tagger: TrainSettings) -> dict[str, int]:
    from ditrain.tagging.folds import predict_fold

    source = training_set(run, examples(run).folder)
    tasks = {fold: partial(predict_fold, source, number, len(folds), tagger) for number, fold in enumerate(folds)}
    fit_all("denoise", tasks, tagger.workers, run.recipe.resources)
    with storage.new_files(folder) as draft:
        return write_filtered(Examples.load(storage.local(source.examples)), [*map(storage.local, folds)], draft)


def _doubt(run: Run, folder: str, folds: list[str], tagger: TrainSettings) -> dict[str, int]:
    from ditrain.tagging.folds import predict_all

    with bar("hiding words"):
        words = WordFolds(Examples.load(storage.local(examples(run).folder)), len(folds))
        for number, fold in enumerate(folds):
            with storage.new_files(f"{fold}/examples") as draft:
                words.write_without(number, draft)
    tasks = {fold: partial(predict_all, training_set(run, f"{fold}/examples"), tagger) for fold in folds}
    fit_all("denoise", tasks, tagger.workers, run.recipe.resources)
    for fold in folds:
        storage.remove(f"{fold}/examples")
    with bar("judging words"), storage.new_files(folder) as draft:
        dictionary = Matcher(storage.local(matcher(run).folder))
        return words.write_doubted([*map(storage.local, folds)], dictionary, draft)
