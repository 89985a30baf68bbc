"""`define`: the generators are fine-tuned side by side, then a pool of actors fills the gaps."""

from functools import partial

from ditrain import storage
from ditrain.definitions.pairs import GENERATED, coverage, directions, requests
from ditrain.evaluation.gold import read_gold
from ditrain.linking.resolving import rows_in
from ditrain.vocabulary.store import Vocabulary
from jobs.match import vocabulary
from jobs.runtime.fitting import fit_all
from jobs.runtime.pool import run_pool
from jobs.runtime.stages import Run, Stage, models_key, step


@step
def define(run: Run) -> Stage | None:
    """A folder of Parquet files, each row a generated definition."""
    settings, resources = run.recipe.define, run.recipe.resources
    if not settings:
        return None
    entities, ways = vocabulary(run), directions(settings)
    _report_coverage(run, entities, settings.sources)

    def fine_tune(folder: str) -> dict[str, float]:
        from ditrain.definitions.finetuning import train_generator

        tasks = {f"{folder}/{way.name}": partial(train_generator, entities.folder, way, settings) for way in ways}
        results = zip(ways, fit_all("fine-tune", tasks, settings.workers, resources), strict=True)
        return {f"{way.name} {what}": figure for way, result in results for what, figure in result.items()}

    training = settings.model_dump(exclude={"model", "beams", "limit", "names_limit"})
    tuned = run.stage("fine-tune", [entities, models_key(settings.model), training], fine_tune)

    def generate(folder: str) -> dict[str, int]:
        from actors.defining import DefineActor

        table = Vocabulary.load(storage.local(entities.folder))
        shards = [shard for way in ways for shard in requests(table, way, settings, folder)]
        generators = {GENERATED + way.name: f"{tuned.folder}/{way.name}/generator" for way in ways}
        pending = [shard for shard in shards if not storage.exists(shard.path)]
        run_pool("define", partial(DefineActor, generators, settings), pending, resources, gpu=True)
        return {"generated": sum(len(shard.rows) for shard in shards)}

    return run.stage("define", [tuned, settings.beams, settings.limit, settings.names_limit], generate)


def _report_coverage(run: Run, entities: Stage, sources: tuple[str, str]) -> None:
    """The second paper's Figure 2: of the concepts in the gold documents, or without any, of all."""
    splits = run.recipe.gold_sets

    def work(_: str) -> dict[str, float]:
        table = Vocabulary.load(storage.local(entities.folder))
        rows = set(rows_in(table, [document for split in splits for document in read_gold(split)]).values())
        chosen = rows or range(len(table))
        return {"gold concepts" if rows else "entities": len(chosen), **coverage(table, chosen, sources)}

    run.stage("coverage", [entities, splits, sources], work)
