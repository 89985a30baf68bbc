"""Finds what can be found wrong with a recipe before any heavy work starts."""

from ditrain import storage
from ditrain.artifacts import read_config
from ditrain.definitions.pairs import directions, split_pairs
from ditrain.evaluation.gold import read_gold
from ditrain.formats.reading import document_files, read_file, reader_for
from ditrain.hub import model_folder
from ditrain.settings.fields import is_own_embedding, split_prefix
from ditrain.vocabulary.store import Vocabulary
from jobs.match import vocabulary
from jobs.runtime import hardware
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, files_key, models_key, step

_READ_WHOLE_BYTES = 200 << 20


@step
def check(run: Run) -> Stage:
    recipe, splits = run.recipe, run.recipe.gold_sets
    models = [name for name in recipe.embeddings if not (is_own_embedding(name) or split_prefix(name)[0])]
    models += filter(
        None, [recipe.linker.encoder if recipe.linker else None, recipe.define.model if recipe.define else None]
    )
    sections = {"pretrain": recipe.pretrain, "train": recipe.train, "distill": recipe.distill, "define": recipe.define}
    workers = {name: section.workers for name, section in sections.items() if section and section.workers > 1}

    def work(_: str) -> dict[str, object]:
        if recipe.resources.gpus:
            hardware.capacity(recipe.resources)
        for name, count in workers.items():
            hardware.check_workers(recipe.resources, name, count)
        with bar("checking inputs"):
            _check_documents(document_files(recipe.corpus), document_files(recipe.to_annotate))
            for split in splits:
                read_gold(split)
        if recipe.define:
            split_pairs(Vocabulary.load(storage.local(vocabulary(run).folder)), directions(recipe.define)[0], 0)
        if recipe.train.start_from:
            read_config(storage.local(recipe.train.start_from) / "tagger", "tagger")
        for name in models:
            with bar(f"fetching {name}"):
                model_folder(name)
        return {}

    texts = files_key(recipe.corpus), files_key(recipe.to_annotate)
    inputs = [
        texts,
        recipe.evaluate,
        recipe.gold,
        recipe.vocabulary,
        models_key(*models),
        recipe.define,
        workers,
        recipe.resources,
    ]
    return run.stage("check", inputs, work)


def _check_documents(corpus: list[str], to_annotate: list[str]) -> None:
    """`match` reads the corpus first of all. Files that only the last stage reads are read now, within reason."""
    storage.each(reader_for, dict.fromkeys(corpus + to_annotate))
    late = sorted(set(to_annotate) - set(corpus))
    if sum(entry.size for entry in storage.each(storage.info, late)) <= _READ_WHOLE_BYTES:
        for file in late:
            sum(1 for _ in read_file(file))
