"""`denoise`: k fold taggers train at once, and each judges the sentences that it did not see."""

from functools import partial

from ditrain import storage
from ditrain.settings import TrainSettings
from ditrain.tagging.examples import Examples
from jobs.examples import embeddings, examples, training_set
from jobs.runtime.fitting import fit_all
from jobs.runtime.stages import Run, Stage, step


def network_key(settings: TrainSettings) -> object:
    """Leaves out the settings that other stages answer for."""
    return bool(settings.start_from), settings.model_dump(
        exclude={"embeddings", "start_from", "documents", "unsure", "swaps", "keep_dictionary", "whole_document"}
    )


@step
def denoise(run: Run) -> Stage:
    """The labelled sentences that the final tagger trains on."""
    labelled, settings = examples(run), run.recipe.denoise
    if run.recipe.tagger_gold or not settings:
        return labelled
    tagger = run.recipe.train.model_copy(update={"epochs": settings.epochs})

    def work(folder: str) -> dict[str, int]:
        from ditrain.tagging.denoising import predict_fold, write_filtered

        source = training_set(run, labelled.folder)
        tasks = {
            f"{folder}/fold-{fold}": partial(predict_fold, source, fold, settings.folds, tagger)
            for fold in range(settings.folds)
        }
        fit_all("denoise", tasks, tagger.workers, run.recipe.resources)
        with storage.new_files(folder) as draft:
            before = Examples.load(storage.local(labelled.folder))
            return write_filtered(before, [storage.local(fold) for fold in tasks], draft)

    return run.stage("denoise", [labelled, embeddings(run), settings, network_key(tagger)], work)
