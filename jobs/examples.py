"""What `denoise` and `train` learn from: labelled sentences, and their frozen features, computed once."""

from collections.abc import Iterable
from functools import partial

from ditrain import storage
from ditrain.documents import Document
from ditrain.evaluation.gold import read_gold
from ditrain.settings import CHARACTERS
from ditrain.tagging.examples import Examples, TrainingSet, cache_file, write_examples
from ditrain.tagging.swapping import NameSwapper
from ditrain.vocabulary.store import Vocabulary
from jobs.match import match, training_text, vocabulary
from jobs.pretrain import DIRECTIONS, pretrain
from jobs.runtime.pool import run_pool
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, models_key, step


@step
def examples(run: Run) -> Stage:
    gold, settings = run.recipe.tagger_gold, run.recipe.train

    def sources() -> list[Iterable[Document]]:
        if gold:
            return [read_gold(gold)]
        sample = partial(training_text(run)[0].sample, settings.documents)
        swapper = NameSwapper(Vocabulary.load(storage.local(vocabulary(run).folder)), settings.seed)
        return [sample(), swapper(sample(), settings.swaps)]

    def work(folder: str) -> dict[str, int]:
        with bar("labelling sentences"), storage.new_files(folder) as draft:
            return write_examples(sources(), draft)

    inputs = gold or [match(run), training_text(run)[1], settings.documents, settings.swaps, settings.seed]
    return run.stage("examples", [inputs], work)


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
def features(run: Run) -> str | None:
    """The folder of the cache; None when the features would not fit the disk budget."""
    sentences, stack, resources = examples(run), embeddings(run), run.recipe.resources
    size = 2 * sentences.summary["tokens"] * stack.summary["width"]
    if size > resources.cache_gb * 1e9:
        return None
    cache = run.folder_for("cache", stack.key)

    files = [cache_file(cache, shard) for shard in Examples.load(storage.local(sentences.folder)).shards]
    pending = [number for number, file in enumerate(files) if not storage.exists(file)]

    def work(_: str) -> dict[str, int]:
        from actors.embedding import FeatureActor

        storage.remove_drafts(cache)
        run_pool("features", partial(FeatureActor, sentences.folder, stack.folder, cache), pending, resources, gpu=True)
        return {"megabytes": round(size / 1e6)}

    run.stage("features", [sentences, stack], work, again=bool(pending))
    return cache


def training_set(run: Run, labelled: str) -> TrainingSet:
    return TrainingSet(labelled, embeddings(run).folder, features(run))
