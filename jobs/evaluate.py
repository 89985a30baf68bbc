"""`evaluate`: scores the model on gold documents, beside the dictionary that it learnt from."""

from functools import partial

from actors.scoring import ScoreActor, Scoring
from ditrain import storage
from jobs.annotate import model
from jobs.hide import hidden_tests
from jobs.match import matcher
from jobs.reporting import Report
from jobs.runtime.pool import run_pool
from jobs.runtime.stages import Run, key_of, step


@step
def scorings(run: Run) -> dict[str, Scoring]:
    """By gold set, where its scores now are."""
    splits, trained = run.recipe.evaluate | hidden_tests(run), model(run)
    dictionary = None if run.recipe.tagger_gold or not splits else matcher(run)
    # Each set has a file of its own, so adding one does not score the others again.
    jobs = {
        name: Scoring(split, run.folder_for("scores", key_of(trained.key, dictionary, split)) + ".json")
        for name, split in splits.items()
    }

    def work(_: str) -> dict[str, int]:
        actor = partial(ScoreActor, f"{run.folder}/model", dictionary.folder if dictionary else None)
        pending = [job for job in jobs.values() if not storage.exists(job.path)]
        run_pool("evaluate", actor, pending, run.recipe.resources, gpu=True)
        return {"gold sets": len(jobs)}

    run.stage("evaluate", [trained.key, dictionary, splits], work)
    return jobs


@step
def evaluate(run: Run) -> dict[str, dict[str, Report]]:
    """Reports by gold set and system. They are also written to `scores.json`."""
    scores = {name: storage.read_json(job.path) for name, job in scorings(run).items()}
    storage.write_json(f"{run.folder}/scores.json", scores)
    return scores
