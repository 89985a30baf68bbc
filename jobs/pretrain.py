"""`pretrain`: the embeddings that are learnt from the corpus. They are language models, and GloVe."""

from functools import partial

from ditrain import storage
from ditrain.settings.fields import CHARACTERS, GLOVE, SUBWORDS, is_own_embedding
from jobs.match import training_text
from jobs.runtime.fitting import fit_all
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, step

DIRECTIONS = ("forward", "backward")


def pretrain(run: Run) -> dict[str, Stage]:
    """A stage for each that the recipe stacks."""
    names = filter(is_own_embedding, run.recipe.embeddings)
    return {name: glove(run) if name == GLOVE else language_models(run, name) for name in names}


def folders_of(name: str, stage: Stage) -> list[str]:
    return [stage.folder] if name == GLOVE else [f"{stage.folder}/{way}" for way in DIRECTIONS]


@step
def text(run: Run) -> Stage:
    documents = run.recipe.pretrain.documents
    corpus, text_key = training_text(run)

    def work(folder: str) -> dict[str, int]:
        from ditrain.embeddings.text import write_text

        with bar("gathering text"), storage.new_files(folder) as draft:
            return {"characters": write_text(corpus.sample(documents), draft)}

    return run.stage("text", [text_key, documents], work)


@step
def subwords(run: Run, size: int) -> Stage:
    source = text(run)

    def work(folder: str) -> dict[str, int]:
        from ditrain.embeddings.subwords import write_pieces

        with bar("learning subwords"), storage.new_files(folder) as draft:
            return {"length": write_pieces(storage.local(source.folder), source.summary["characters"], size, draft)}

    return run.stage("subwords", [source, size], work)


@step
def language_models(run: Run, name: str) -> Stage:
    """A forward and a backward one, trained side by side."""
    settings, characters = run.recipe.pretrain, text(run).summary["characters"]
    spelt = text(run) if name == CHARACTERS else subwords(run, int(name.removeprefix(SUBWORDS)))

    def work(folder: str) -> dict[str, float]:
        from ditrain.embeddings.pretraining import check_length, train_language_model

        check_length(characters, settings)
        tasks = {
            f"{folder}/{way}": partial(train_language_model, spelt.folder, characters, way == "forward", settings)
            for way in DIRECTIONS
        }
        results = fit_all("pretrain", tasks, settings.workers, run.recipe.resources)
        return {f"{way} perplexity": got["perplexity"] for way, got in zip(DIRECTIONS, results, strict=True)}

    return run.stage("pretrain", [spelt, settings], work)


@step
def glove(run: Run) -> Stage:
    source, settings = text(run), run.recipe.glove

    def work(folder: str) -> dict[str, int]:
        from ditrain.embeddings.glove import train_glove

        return fit_all("glove", {folder: partial(train_glove, source.folder, settings)}, 1, run.recipe.resources)[0]

    return run.stage("glove", [source, settings], work)
