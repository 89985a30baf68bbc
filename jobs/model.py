"""Gathers the stages' parts into a model's folder."""

from collections.abc import Mapping
from functools import partial

from actors.annotating import AnnotateActor
from ditrain import __version__, storage
from ditrain.artifacts import write_config
from jobs.examples import embeddings
from jobs.match import matcher
from jobs.runtime.datasets import Pass
from jobs.runtime.stages import Run, key_of
from jobs.train import train


def assemble(run: Run, folder: str, more: Mapping[str, str], *inputs: object) -> str:
    """The trained tagger with `more` parts, which were made from `inputs`. Returns the model's key."""
    tagger, settings = train(run), run.recipe.train
    parts = {"tagger": f"{tagger.folder}/tagger", "embeddings": embeddings(run).folder} if tagger else {}
    # A few gold documents correct a label-free tagger, but do not teach it all that its dictionary knows.
    weak = not run.recipe.tagger_gold or bool(settings.start_from)
    keeps, joins = not tagger or (weak and settings.keep_dictionary), weak and settings.join_parts
    if keeps:
        parts["matcher"] = matcher(run).folder
    key, record = key_of(tagger, keeps and matcher(run), settings.whole_document, joins, inputs), f"{folder}/model.json"
    if not run.dry and not (storage.exists(record) and storage.read_json(record)["key"] == key):
        storage.remove(record)  # first to go and last to come, so half a model never loads
        storage.remove(folder)
        with storage.new_files(folder) as draft:
            for name, source in {**parts, **more}.items():
                storage.copy_folder(storage.local(source), draft / name)
        with storage.new_files(folder) as draft:
            made = {"ditrain": __version__, "recipe": run.recipe.model_dump(), "seconds": run.seconds}
            write_config(draft, "model", key=key, links="linker" in more, joins=joins, **made)
    return key


def annotating(key: str, folder: str, *, link_only: bool = False, teacher: bool = False) -> Pass:
    """A student is too small to keep a GPU or several cores busy: its time goes on text."""
    name, parts = "link" if link_only else "annotate", storage.children(folder)
    by_teacher = "tagger" in parts and not link_only and (teacher or "student" not in parts)
    gpu = by_teacher or storage.exists(f"{folder}/linker/encoder")
    actor = partial(AnnotateActor, folder, link_only, teacher)
    return Pass(name, key_of(name, key, teacher), actor, gpu, heavy=gpu or not link_only)
