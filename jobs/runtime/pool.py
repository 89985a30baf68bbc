"""Runs an actor class over shards with Ray Data, or in this process when the work is small."""

import logging
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from ditrain.errors import InputError, explained
from ditrain.settings.recipe import Resources
from jobs.runtime.hardware import Allotment, allot
from jobs.runtime.progress import bar

T = TypeVar("T")
Actor = Callable[[str], Callable[[T], None]]
"""Takes the name of a device, and loads its model there."""


def run_pool(
    label: str, actor: Actor[T], shards: Sequence[T], resources: Resources | None, *, gpu: bool = False
) -> None:
    """Without `resources`, works in this process. A bad shard does not stop the others."""
    raise_any(problems_of(label, actor, shards, resources, gpu=gpu), len(shards))


def problems_of(
    label: str, actor: Actor[T], shards: Sequence[T], resources: Resources | None, *, gpu: bool = False
) -> list[str]:
    """As `run_pool`, for a caller that has more to do before it fails."""
    if not shards:
        return []
    outcomes = _with_ray(actor, shards, resources, gpu) if resources else _here(actor, shards)
    problems = []
    with bar(label, "shards", len(shards)) as update:
        for done, problem in enumerate(outcomes, 1):
            problems += [problem] if problem else []
            update(done, len(shards))
    return problems


def raise_any(problems: list[str], files: int) -> None:
    if distinct := sorted(set(problems)):
        more = [f"... and {len(distinct) - 20} more."] if len(distinct) > 20 else []
        kept = ["The other files are done; a rerun skips them."] if len(problems) < files else []
        raise InputError("\n".join(distinct[:20] + more + kept))


def _attempt(work: Callable[[T], None], shard: T) -> str:
    try:
        work(shard)
    except InputError as error:
        return str(error)
    except OSError as error:
        return explained(error)
    return ""


def _here(actor: Actor[T], shards: Sequence[T]) -> Iterator[str]:
    return map(partial(_attempt, actor("auto")), shards)


class _Worker:
    def __init__(self, actor: Actor[Any], allotment: Allotment) -> None:
        self._actor, self._allotment = actor, allotment
        self._work: Callable[[Any], None] | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, str]:
        return {"problem": _attempt(self._run, pickle.loads(row["shard"]))}

    def _run(self, shard: object) -> None:
        # Loaded here, because Ray would restart an actor whose constructor fails instead of reporting it.
        self._work = self._work or self._actor(self._allotment.device if self._allotment.gpus else "cpu")
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(self._allotment.cpus)
        self._work(shard)


def _with_ray(actor: Actor[T], shards: Sequence[T], resources: Resources, gpu: bool) -> Iterator[str]:
    allotment = allot(resources, len(shards), gpu=gpu, threads=gpu)
    import ray.data

    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = context.enable_auto_log_stats = False
    context.execution_no_progress_timeout_s = 48 * 3600  # one file, or one node's launch, can take hours
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    most = min(allotment.slots, len(shards))
    pool = ray.data.ActorPoolStrategy(min_size=1, initial_size=most, max_size=most, max_tasks_in_flight_per_actor=1)
    rows = ray.data.from_items([{"shard": pickle.dumps(shard)} for shard in shards], override_num_blocks=len(shards))
    done = rows.map(
        _Worker,
        fn_constructor_args=(actor, allotment),
        compute=pool,
        num_cpus=allotment.cpus,
        num_gpus=allotment.gpus,
    )
    for batch in done.iter_batches(batch_size=None, prefetch_batches=0):
        yield from batch["problem"]
