"""`train-linker`: the name index, the classifier and the definition scorer, and their scores on train and dev."""

from functools import partial

from ditrain import storage
from ditrain.evaluation.gold import read_gold
from ditrain.linking.identifiers import split_ids
from ditrain.settings.inputs import Gold
from ditrain.vocabulary.store import Vocabulary
from jobs.define import define
from jobs.match import match, training_text, vocabulary
from jobs.runtime.fitting import fit_all
from jobs.runtime.stages import Run, Stage, key_of, models_key, step


@step
def linked_gold(run: Run) -> Gold | None:
    """The gold, if it has a dev split and both splits have concept ids."""
    gold = run.recipe.gold
    splits = [gold.train, gold.dev] if gold and gold.dev else []
    linked = [any(split_ids(m.concept_id) for d in read_gold(split) for m in d.mentions) for split in splits]
    return gold if linked and all(linked) else None


@step
def train_linker(run: Run) -> Stage | None:
    """None when the recipe has no linker, or the vocabulary no ids to link to."""
    if not (settings := run.recipe.linker):
        return None
    entities = vocabulary(run)
    if not Vocabulary.load(storage.local(entities.folder)).identified.any():
        return None
    gold = linked_gold(run)
    corpus, text_key = training_text(run) if run.recipe.corpus and settings.documents else (None, None)
    practise = not gold or run.recipe.tune.combiner == "learned"
    generated = (
        define(run) if gold and settings.encoder and settings.score_def in ("bilinear", "filled", "separate") else None
    )

    def work(folder: str) -> dict[str, float]:
        from ditrain.linking.fitting import Sources, train_scorer

        cache = run.folder_for("cache", key_of("definitions", models_key(settings.encoder)))
        sources = Sources(entities.folder, generated.folder if generated else None, cache, gold, corpus)
        task = partial(train_scorer, sources, settings, practise)
        return fit_all("train-linker", {folder: task}, 1, run.recipe.resources)[0]

    inputs = [
        entities,
        generated,
        gold,
        models_key(settings.encoder),
        settings.model_dump(exclude={"encoder"}),
        practise,
        corpus and [match(run), text_key],
    ]
    return run.stage("train-linker", inputs, work)
