"""What `denoise` and `train` learn from: labelled sentences, and their frozen features, computed once."""

from collections.abc import Iterable
from functools import partial

from ditrain import storage
from ditrain.documents import Document
from ditrain.evaluation.gold import read_gold
from ditrain.matching.matcher import Matcher
from ditrain.tagging.examples import Examples, TrainingSet, cache_file, write_examples
from ditrain.tagging.swapping import NameSwapper
from ditrain.vocabulary.store import Vocabulary
from jobs.hide import hiding_sentences
from jobs.match import match, matcher, training_text, unsure_matcher
from jobs.pretrain import folders_of, pretrain
from jobs.runtime.pool import run_pool
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, models_key, step


def swapped(run: Run, documents: Iterable[Document]) -> Iterable[Document]:
    swapper = NameSwapper(Vocabulary.load(storage.local(matcher(run).folder)), run.recipe.train.seed)
    return swapper(documents, run.recipe.train.swaps)


@step
def examples(run: Run) -> Stage:
    gold, hide, settings, unsure = run.recipe.tagger_gold, run.recipe.hide, run.recipe.train, unsure_matcher(run)

    def sample() -> Iterable[Document]:
        if hide:
            return hiding_sentences(run, hide, "shown", test=False)
        return training_text(run)[0].sample(settings.documents)

    def sources() -> list[Iterable[Document]]:
        if gold:
            return [read_gold(gold)]
        return [sample(), swapped(run, sample())]

    def work(folder: str) -> dict[str, int]:
        with bar("labelling sentences"), storage.new_files(folder) as draft:
            return write_examples(sources(), draft, Matcher(storage.local(unsure.folder)) if unsure else None)

    swap_seed = settings.seed if settings.swaps else None
    inputs = gold or [match(run), training_text(run)[1], settings.documents, hide, settings.swaps, swap_seed]
    return run.stage("examples", [inputs, unsure], work)


@step
def embeddings(run: Run) -> Stage:
    names, own = run.recipe.embeddings, pretrain(run)

    def parts(name: str) -> list[str]:
        return folders_of(name, own[name]) if name in own else [name]

    def work(folder: str) -> dict[str, int]:
        from ditrain.embeddings.stack import Stack

        with bar("loading embeddings"), storage.new_files(folder) as draft:
            stack = Stack.open(part for name in names for part in parts(name))
            stack.save(draft)
        return {"width": stack.width}

    return run.stage("embeddings", [models_key(*names), own], work)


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
