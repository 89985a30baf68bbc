"""`tune`: Ray Tune and Optuna search the linker's combiner, on scores that were computed once."""

import logging
from functools import partial
from typing import Any

from ditrain import storage
from ditrain.settings.linking import TuneSettings
from jobs.runtime.hardware import capacity
from jobs.runtime.progress import watch
from jobs.runtime.stages import Run, Stage, step
from jobs.train_linker import linked_gold, train_linker

_SHARES = 0.25, 1.0
"""A trial trains for a quarter of its epochs. If that puts it in the better half so far, it trains for all."""


@step
def tune(run: Run) -> Stage | None:
    scores, settings = train_linker(run), run.recipe.tune
    if not scores:
        return None

    def work(folder: str) -> dict[str, object]:
        capacity(run.recipe.resources)
        # A wrong link costs a user more than a missing one. Without gold, no dev set can say otherwise.
        least = 0.0 if linked_gold(run) else 0.5
        trials: list[dict[str, Any]] = []
        search = partial(_search, scores.folder, folder, settings, least)
        watch(
            "tune",
            "trials",
            [lambda: trials.extend(search())],
            lambda: (len(storage.children(f"{folder}/trials")), settings.trials),
        )
        finished = [trial for trial in trials if trial["share"] == 1]
        best = max(finished, key=lambda trial: trial["f1"])
        counts = {"trials": len(trials), "stopped early": len(trials) - len(finished)}
        figures = {"dev F1": round(best["f1"], 2), "calibration error": best["calibration error"]}
        return {**counts, **figures, "best": best, "search": trials}

    return run.stage("tune", [scores, settings], work)


def _search(scores: str, folder: str, settings: TuneSettings, least: float) -> list[dict[str, Any]]:
    """One trial at a time: Optuna's next choice then depends on the seed alone, not on which trial ends first."""
    import optuna
    from ray import tune
    from ray.tune.schedulers import ASHAScheduler
    from ray.tune.search.optuna import OptunaSearch

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
    space = {"hidden": tune.choice([0]), "threshold": tune.uniform(least, 0.9)}
    if settings.combiner == "learned":
        space |= {
            "hidden": tune.choice([32, 64, 128]),
            "depth": tune.choice([1, 2]),
            "threshold": tune.uniform(least, least + 0.4),
            "learning_rate": tune.loguniform(2e-3, 3e-2),
            "epochs": tune.randint(2, 9),
        }
    if settings.objective == "accuracy":
        space["threshold"] = tune.choice([0.0])

    sampler = optuna.samplers.TPESampler(n_startup_trials=4, seed=settings.seed)
    search, stopper = OptunaSearch(sampler=sampler), ASHAScheduler(max_t=len(_SHARES), reduction_factor=2)
    results = tune.Tuner(
        lambda choice: _trial(scores, folder, choice, settings.seed),
        param_space=space,
        tune_config=tune.TuneConfig(
            "max", "f1", search, stopper, num_samples=settings.trials, max_concurrent_trials=1, reuse_actors=True
        ),
        run_config=tune.RunConfig(
            storage_path=f"{folder}/_ray",
            verbose=0,
            failure_config=tune.FailureConfig(3),
        ),
    ).fit()
    if results.errors:
        raise results.errors[0]
    storage.remove(f"{folder}/_ray")
    return [result.metrics["trial"] for result in results]


def _trial(scores: str, folder: str, choice: dict[str, float], seed: int) -> None:
    """A finished trial is not trained again, so a killed search replays at once to where it was."""
    import torch
    from ray import tune

    from ditrain.linking.trials import try_combiner
    from ditrain.training import Trainer

    torch.set_num_threads(1)
    for share in _SHARES:
        name = f"trials/{storage.digest(choice)}/{share}"
        if not storage.exists(result := f"{folder}/{name}/result.json"):
            judged = try_combiner(storage.local(scores), choice, share, seed, Trainer(f"{folder}/{name}"))
            storage.write_json(result, {**choice, **judged, "share": share, "folder": name})
        trial = storage.read_json(result)
        tune.report({"f1": trial["f1"], "trial": trial})
