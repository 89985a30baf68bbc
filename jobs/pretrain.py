"""`pretrain`: a forward and a backward character language model, trained side by side."""

from functools import partial

from ditrain import storage
from jobs.match import training_text
from jobs.runtime.fitting import fit_all
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, step

DIRECTIONS = ("forward", "backward")


@step
def pretrain(run: Run) -> Stage:
    settings = run.recipe.pretrain
    corpus, text_key = training_text(run)

    def write(folder: str) -> dict[str, int]:
        from ditrain.embeddings.pretraining import write_text

        with bar("gathering text"), storage.new_files(folder) as draft:
            return {"characters": write_text(corpus.sample(settings.documents), draft)}

    text = run.stage("text", [text_key, settings.documents], write)

    def work(folder: str) -> dict[str, float]:
        from ditrain.embeddings.pretraining import check_length, train_language_model

        check_length(text.summary["characters"], settings)
        tasks = {
            f"{folder}/{way}": partial(train_language_model, text.folder, way == "forward", settings)
            for way in DIRECTIONS
        }
        results = fit_all("pretrain", tasks, settings.workers, run.recipe.resources)
        return {f"{way} perplexity": got["perplexity"] for way, got in zip(DIRECTIONS, results, strict=True)}

    return run.stage("pretrain", [text, settings], work)
