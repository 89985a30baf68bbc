"""`annotate`: gathers the stages' parts into `model`, and runs it over documents."""

from functools import partial

from actors.annotating import AnnotateActor
from ditrain import __version__, storage
from ditrain.artifacts import write_config
from jobs.examples import embeddings
from jobs.match import matcher
from jobs.runtime.datasets import Dataset, Pass, build_stage
from jobs.runtime.stages import Run, key_of, step
from jobs.train import train
from jobs.train_linker import train_linker
from jobs.tune import tune


@step
def model(run: Run) -> Pass:
    """The pass that the finished model makes."""
    tagger, scorer, search = train(run), train_linker(run), tune(run)
    parts = {"tagger": f"{tagger.folder}/tagger", "embeddings": embeddings(run).folder} if tagger else {}
    settings = run.recipe.train
    # A few gold documents correct a label-free tagger, but do not teach it all that its dictionary knows.
    weak = not run.recipe.tagger_gold or bool(settings.start_from)
    keeps, joins = not tagger or (weak and settings.keep_dictionary), weak and settings.join_parts
    if keeps:
        parts["matcher"] = matcher(run).folder
    if scorer and search:
        parts["linker"] = f"{scorer.folder}/linker"
        parts["linker/combiner"] = f"{search.folder}/{search.summary['best']['folder']}/combiner"
    folder, key = f"{run.folder}/model", key_of(tagger, search, keeps and matcher(run), settings.whole_document, joins)
    record = f"{folder}/model.json"
    if not storage.exists(record) or storage.read_json(record)["key"] != key:
        storage.remove(record)  # first to go and last to come, so half a model never loads
        storage.remove(folder)
        with storage.new_files(folder) as draft:
            for name, source in parts.items():
                storage.copy_folder(storage.local(source), draft / name)
        with storage.new_files(folder) as draft:
            made = {"ditrain": __version__, "recipe": run.recipe.model_dump(), "seconds": run.seconds}
            write_config(draft, "model", key=key, links=bool(search), joins=joins, **made)
    return annotating(key, folder)


def annotating(key: str, folder: str, link_only: bool = False) -> Pass:
    name = "link" if link_only else "annotate"
    return Pass(name, key_of(name, key), partial(AnnotateActor, folder, link_only), gpu=True)


@step
def annotate(run: Run) -> Dataset | None:
    work, paths = model(run), run.recipe.to_annotate
    return build_stage(run, work, paths, f"{run.folder}/annotations") if paths else None
