"""Runs training tasks with Ray Train, as many at a time as the hardware allows."""

import errno
import logging
import os
import threading
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from ditrain import storage
from ditrain.artifacts import PROGRESS
from ditrain.errors import InputError, is_full_disk
from ditrain.settings.recipe import Resources
from jobs.runtime.hardware import Allotment, allot
from jobs.runtime.progress import watch

if TYPE_CHECKING:
    from ditrain.training import Trainer

Task = Callable[["Trainer"], Mapping[str, object]]
"""Trains, leaves its model in the trainer's folder, and returns a summary."""
_RESULT, _PROBLEM = "result.json", "problem.json"


def fit_all(label: str, tasks: Mapping[str, Task], workers: int, resources: Resources) -> list[dict[str, Any]]:
    """Runs each task in the folder that is its key, unless it has finished there. Returns their summaries."""
    allotment = allot(resources, len(tasks) * workers, gpu=True)
    from jobs.runtime.process_group import backend_for

    backend = backend_for(workers)
    logging.getLogger("ray.train").setLevel(logging.CRITICAL)
    pending = [folder for folder in tasks if not storage.exists(f"{folder}/{_RESULT}")]
    room = threading.Semaphore(max(1, allotment.slots // workers))

    def run(folder: str) -> None:
        with room:
            _fit(tasks[folder], folder, workers, allotment, backend)

    watch(label, "steps", [partial(run, folder) for folder in pending], partial(_steps, list(tasks)))
    return [storage.read_json(f"{folder}/{_RESULT}") for folder in tasks]


def _steps(folders: list[str]) -> tuple[float, float]:
    """The steps done, and the total if the tasks that have not started are like those that have."""
    states = []
    for folder in folders:
        with suppress(OSError, ValueError):  # not there yet, or in a bucket and replaced while it was read
            states.append(storage.read_json(f"{folder}/{PROGRESS}"))
    total = sum(state["steps"] for state in states) * len(folders) / max(1, len(states))
    return sum(state["step"] for state in states), total


def _fit(task: Task, folder: str, workers: int, allotment: Allotment, backend: object) -> None:
    from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
    from ray.train.torch import TorchTrainer

    storage.remove_drafts(folder)
    storage.remove(f"{folder}/{_PROBLEM}")
    each = {"CPU": allotment.cpus, **({"GPU": allotment.gpus} if allotment.gpus else {})}
    trainer = TorchTrainer(
        lambda: _work(task, folder, allotment),
        torch_config=backend,
        scaling_config=ScalingConfig(num_workers=workers, use_gpu=bool(allotment.gpus), resources_per_worker=each),
        # A new name each time: the trainer's own checkpoint is what resumes a run.
        run_config=RunConfig(uuid.uuid4().hex, f"{folder}/_ray", failure_config=FailureConfig(max_failures=3)),
    )
    try:
        trainer.fit()
    except TrainingFailedError as error:
        if is_full_disk(error):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), folder) from None
        raise
    storage.remove(f"{folder}/_ray")
    if storage.exists(f"{folder}/{_PROBLEM}"):
        raise InputError(storage.read_json(f"{folder}/{_PROBLEM}"))


def _work(task: Task, folder: str, allotment: Allotment) -> None:
    import ray.train.torch
    import torch

    from ditrain.training import Trainer

    torch.set_num_threads(allotment.cpus)
    torch.set_flush_denormal(True)
    trainer = Trainer(folder, ray.train.torch.get_device() if allotment.device == "cuda" else torch.device("cpu"))
    try:
        summary = task(trainer)
    except InputError as error:  # raising it would only have Ray try again
        storage.write_json(f"{folder}/{_PROBLEM}", str(error))
        return
    if trainer.rank == 0:
        storage.write_json(f"{folder}/{_RESULT}", summary)
        trainer.discard_checkpoints()
