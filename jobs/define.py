"""`define`: two generators are fine-tuned side by side, then a pool of actors fills the gaps."""

from functools import partial

from ditrain import storage
from ditrain.definitions.pairs import GENERATED, requests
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
    entities, directions = vocabulary(run), (settings.sources, settings.sources[::-1])

    def fine_tune(folder: str) -> dict[str, int]:
        from ditrain.definitions.finetuning import train_generator

        tasks = {
            f"{folder}/to-{wanted}": partial(train_generator, entities.folder, given, wanted, settings)
            for given, wanted in directions
        }
        return fit_all("fine-tune", tasks, settings.workers, resources)[0]

    training = settings.model_dump(exclude={"model", "beams", "limit"})
    tuned = run.stage("fine-tune", [entities, models_key(settings.model), training], fine_tune)

    def generate(folder: str) -> dict[str, int]:
        from actors.defining import DefineActor

        table = Vocabulary.load(storage.local(entities.folder))
        shards = [shard for way in directions for shard in requests(table, *way, settings.limit, folder)]
        generators = {GENERATED + wanted: f"{tuned.folder}/to-{wanted}/generator" for wanted in settings.sources}
        pending = [shard for shard in shards if not storage.exists(shard.path)]
        run_pool("define", partial(DefineActor, generators, settings), pending, resources, gpu=True)
        return {"generated": sum(len(shard.rows) for shard in shards)}

    return run.stage("define", [tuned, settings.beams, settings.limit], generate)
