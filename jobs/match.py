"""`match`: raw documents and a vocabulary in, weak labels out."""

from functools import partial
from typing import Literal

from actors.matching import MatchActor
from ditrain import storage
from ditrain.corpus.sampling import Corpus
from ditrain.errors import InputError
from ditrain.evaluation.gold import read_gold
from ditrain.formats import parquet
from ditrain.matching.matcher import compile_matcher
from ditrain.settings.inputs import MatchSettings, VocabularySettings
from ditrain.tagging.hiding import hidden_names
from ditrain.tagging.labels import UNSURE
from ditrain.vocabulary.reading import read_vocabulary
from ditrain.vocabulary.store import Vocabulary
from jobs.runtime.datasets import Dataset, Pass, build_stage
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, files_key, key_of, step

Names = Literal["shown", "hidden", "all"]


@step
def vocabulary(run: Run) -> Stage:
    def work(folder: str) -> dict[str, int]:
        with bar("reading the vocabulary"), storage.new_files(folder) as draft:
            compiled = read_vocabulary(run.recipe.vocabulary)
            compiled.save(draft)
        return {"entities": len(compiled), "names": len(compiled.names)}

    return run.stage("vocabulary", [run.recipe.vocabulary], work)


@step
def matcher(run: Run, names: Names = "shown") -> Stage:
    """Unless the recipe hides some names, all are shown."""
    entities, hide = vocabulary(run), run.recipe.hide
    part = (names, hide.names) if hide and names != "all" else None

    def work(folder: str) -> dict[str, int]:
        with bar("compiling the matcher"), storage.new_files(folder) as draft:
            table = Vocabulary.load(storage.local(entities.folder))
            if part:
                kept = hidden_names(table.names.to_pylist(), part[1]) == (names == "hidden")
                if not kept.any():
                    raise InputError(f"hide.names={part[1]} leaves no name {names}. Use a larger vocabulary.")
                table = table.with_names(kept)
            # Training has every match of a pattern, so none is a hidden name.
            settings = run.recipe.match.model_copy(update={"patterns": {}} if names == "hidden" else {})
            compile_matcher(table, settings, draft)
        return {}

    return run.stage("matcher", [entities, run.recipe.match, part], work)


@step
def unsure_matcher(run: Run) -> Stage | None:
    files = run.recipe.train.unsure
    if not files:
        return None
    phrases = VocabularySettings(files=files, label=UNSURE)

    def work(folder: str) -> dict[str, int]:
        with storage.new_files(folder) as draft:
            table = read_vocabulary(phrases)
            compile_matcher(table, MatchSettings(abbreviations=False), draft)
        return {"phrases": len(table.names)}

    return run.stage("unsure", [phrases], work)


def matching(key: str, folder: str) -> Pass:
    return Pass("match", key, partial(MatchActor, folder), gpu=False)


@step
def match(run: Run) -> Dataset:
    if not run.recipe.corpus:
        raise InputError("This stage needs raw text. Add corpus=PATH: Medline files, or other documents.")
    compiled = matcher(run)
    work = matching(compiled.key, compiled.folder)
    return build_stage(run, work, run.recipe.corpus, run.folder_for("match", compiled.key))


@step
def training_text(run: Run) -> tuple[Corpus, str]:
    """The corpus less the documents to be scored, and a key that changes only when that text does."""
    shards, text, gold = match(run).shards, files_key(run.recipe.corpus), run.recipe.gold
    splits = [*run.recipe.evaluate.values(), *([gold.dev] if gold and gold.dev else [])] if run.recipe.hold_out else []

    def work(folder: str) -> dict[str, object]:
        scored = {document.id for split in splits for document in read_gold(split)}
        ids = {id for shard in shards if scored for id in scored.intersection(parquet.read_ids(shard.path))}
        return {"documents": len(ids), "ids": sorted(ids)}

    held_out = run.stage("hold-out", [text, splits], work).summary["ids"]
    return Corpus(shards, frozenset(held_out)), key_of(text, held_out)
