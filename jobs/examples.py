"""What `denoise` and `train` learn from: labelled sentences, and their frozen features, computed once."""

from functools import partial

from ditrain import storage
from ditrain.evaluation.gold import read_gold
from ditrain.settings import CHARACTERS
from ditrain.tagging.examples import TrainingSet, write_examples
from jobs.match import match, training_text
from jobs.pretrain import DIRECTIONS, pretrain
from jobs.runtime.pool import run_pool
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, models_key, step


def _sentences_key(run: Run) -> object:
    """Changes with the training sentences, and not with their labels."""
    return run.recipe.tagger_gold or [training_text(run)[1], run.recipe.train.documents]


@step
def examples(run: Run) -> Stage:
    gold, documents = run.recipe.tagger_gold, run.recipe.train.documents

    def work(folder: str) -> dict[str, int]:
        with bar("labelling sentences"), storage.new_files(folder) as draft:
            return write_examples(read_gold(gold) if gold else training_text(run)[0].sample(documents), draft)

    return run.stage("examples", [_sentences_key(run), None if gold else match(run)], work)


@step
def embeddings(run: Run) -> Stage:
    names = run.recipe.train.embeddings
    characters = pretrain(run) if CHARACTERS in names else None

    def work(folder: str) -> dict[str, int]:
        from ditrain.embeddings.stack import Stack, open_embedding

        own = [str(storage.local(f"{characters.folder}/{way}")) for way in DIRECTIONS] if characters else []
        with bar("loading embeddings"), storage.new_files(folder) as draft:
            stack = Stack(open_embedding(part) for name in names for part in (own if name == CHARACTERS else [name]))
            stack.save(draft)
        return {"width": stack.width}

    return run.stage("embeddings", [models_key(*names), characters], work)


@step
def features(run: Run) -> Stage | None:
    """None when the features would not fit the disk budget."""
    sentences, stack, resources = examples(run), embeddings(run), run.recipe.resources
    size = 2 * sentences.summary["tokens"] * stack.summary["width"]
    if size > resources.cache_gb * 1e9:
        return None

    def work(folder: str) -> dict[str, int]:
        from actors.embedding import FeatureActor
        from ditrain.tagging.features import cache_file

        shards = [n for n in range(sentences.summary["shards"]) if not storage.exists(cache_file(folder, n))]
        actor = partial(FeatureActor, sentences.folder, stack.folder, folder)
        run_pool("features", actor, shards, resources, gpu=True)
        return {"megabytes": round(size / 1e6)}

    return run.stage("features", [_sentences_key(run), stack], work)


def training_set(run: Run, labelled: str) -> TrainingSet:
    cache = features(run)
    return TrainingSet(labelled, embeddings(run).folder, cache.folder if cache else None)
