"""`distill`: the trained tagger labels raw text, and a small, fast student learns from that."""

from functools import partial

from ditrain import storage
from ditrain.corpus.shards import read_shards
from ditrain.documents import batched
from ditrain.evaluation.gold import read_gold
from ditrain.formats.writing import write_file
from ditrain.settings.tagging import DistillSettings
from ditrain.tagging.examples import write_examples
from jobs.examples import swapped
from jobs.match import match, training_text
from jobs.model import annotating, assemble
from jobs.runtime.datasets import build
from jobs.runtime.fitting import fit_all
from jobs.runtime.progress import bar
from jobs.runtime.stages import Run, Stage, step
from jobs.train import train

_SHARD_CHARACTERS = 1_000_000


@step
def distill(run: Run) -> Stage | None:
    settings = run.recipe.distill
    if not (settings and run.recipe.corpus) or run.recipe.hide or run.recipe.train.method == "dictionary":
        return None
    if match(run).summary["documents"] < settings.min_documents:
        return None
    lessons = _lessons(run, settings)

    def work(folder: str) -> dict[str, float]:
        from ditrain.tagging.distilling import train_student

        task = partial(train_student, f"{lessons.folder}/examples", settings)
        return fit_all("distill", {folder: task}, settings.workers, run.recipe.resources)[0]

    return run.stage("distill", [lessons, settings.model_dump(exclude={"documents", "min_documents"})], work)


def _lessons(run: Run, settings: DistillSettings) -> Stage:
    """The teacher's labels; and the gold that it learnt from, or else copies with other names swapped in."""
    (corpus, text_key), recipe = training_text(run), run.recipe
    teacher = run.folder_for("teacher", train(run).key)  # type: ignore[union-attr]
    work, gold = annotating(assemble(run, teacher, {}), teacher), recipe.tagger_gold

    def label(folder: str) -> dict[str, int]:
        files: list[str] = []
        for batch in batched(corpus.sample(settings.documents), _SHARD_CHARACTERS):
            files.append(f"{folder}/text/{len(files):05}.parquet")
            if not storage.exists(files[-1]):
                write_file(batch, files[-1], "parquet")
        shards = build(work, files, f"{folder}/labels", recipe.resources).shards
        with bar("labelling sentences"), storage.new_files(f"{folder}/examples") as draft:
            if gold:
                return write_examples([read_shards(shards), read_gold(gold)], draft)
            return write_examples([read_shards(shards), swapped(run, read_shards(shards))], draft)

    return run.stage("teach", [work.key, text_key, settings.documents], label)
