"""Builds a linker's scorer, and leaves the scores that combiners are trained and judged on."""

from dataclasses import dataclass

from ditrain import storage
from ditrain.corpus.sampling import Corpus
from ditrain.definitions.pairs import read_generated
from ditrain.evaluation.gold import read_gold
from ditrain.hub import model_folder
from ditrain.linking.definitions import Definitions, slots_of
from ditrain.linking.from_gold import learn_from_gold
from ditrain.linking.from_names import name_scorer, practise_names
from ditrain.linking.hits import NIL
from ditrain.settings.inputs import Gold
from ditrain.settings.linking import LinkerSettings
from ditrain.training import Trainer
from ditrain.vocabulary.store import Vocabulary


@dataclass(frozen=True)
class Sources:
    """The folders and files that a linker learns from."""

    vocabulary: str
    generated: str | None
    cache: str
    gold: Gold | None
    matched: Corpus | None = None


def train_scorer(sources: Sources, settings: LinkerSettings, practise: bool, trainer: Trainer) -> dict[str, float]:
    """Writes `linker`, which lacks only a combiner, and the `train` and `dev` scores to find one with."""
    entities, gold = Vocabulary.load(storage.local(sources.vocabulary)), sources.gold
    matched = sources.matched.sample(settings.documents) if sources.matched else None
    scorer, encoder = name_scorer(entities, settings, trainer, matched), None
    if gold and gold.dev:
        texts = {source: entities.definitions(source) for source in entities.definition_sources()}
        texts |= read_generated(storage.local(sources.generated).glob("*.parquet")) if sources.generated else {}
        definitions = Definitions(texts, slots_of(settings.score_def, texts), sources.cache)
        if settings.encoder:
            from ditrain.embeddings.encoder import Encoder  # transformers takes seconds to import

            encoder = Encoder(model_folder(settings.encoder)).to(trainer.device)
        splits = read_gold(gold.train), read_gold(gold.dev)
        scorer, train, dev = learn_from_gold(scorer, *splits, encoder, definitions, settings, trainer, practise)
    else:
        count = min(settings.names, 6 * len(entities.names))
        train, dev = (practise_names(scorer, size, settings.seed + n) for n, size in enumerate((count, 1 + count // 3)))
    with storage.new_files(trainer.folder) as draft:
        scorer.save(draft / "linker")
        if encoder:
            encoder.save(draft / "linker" / "encoder")
        train.save(draft / "train")
        dev.save(draft / "dev")
    summary: dict[str, float] = {"mentions": len(train.answers)}
    if gold:
        found = dev.places[dev.answers != NIL] < settings.candidates
        summary["dev candidate recall"] = round(100 * float(found.mean()), 1)
    return summary
