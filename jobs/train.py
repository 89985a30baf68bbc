"""`train`: the final tagger."""

from functools import partial

from jobs.denoise import denoise, network_key
from jobs.examples import embeddings, training_set
from jobs.runtime.fitting import fit_all
from jobs.runtime.stages import Run, Stage, step


@step
def train(run: Run) -> Stage | None:
    labelled, settings = denoise(run), run.recipe.train
    if not labelled:
        return None

    def work(folder: str) -> dict[str, float]:
        from ditrain.tagging.fitting import train_tagger

        task = partial(train_tagger, training_set(run, labelled.folder), settings)
        return fit_all("train", {folder: task}, settings.workers, run.recipe.resources)[0]

    return run.stage("train", [labelled, embeddings(run), network_key(settings)], work)
