"""Turns input files into a Parquet dataset, doing only the files that it does not hold yet."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from ditrain import storage
from ditrain.corpus.pieces import PIECE_CHARACTERS, PIECES, cut, join, pieces_of
from ditrain.corpus.shards import (
    Revision,
    Shard,
    check_replaceable,
    plan_shards,
    revisions,
    set_others_aside,
    unwritten,
)
from ditrain.formats.reading import document_files, text_size
from ditrain.settings.recipe import Resources
from jobs.runtime import session
from jobs.runtime.hardware import allot
from jobs.runtime.pool import Actor, problems_of, raise_any, run_pool
from jobs.runtime.stages import NotRunError, Run, Stage, key_of

# The driver does this much in the time that it would take to start workers for it.
_FILES_CUT_ALONE, _ROWS_REVISED_ALONE = 2, 700_000


@dataclass(frozen=True)
class Pass:
    """One pass over documents."""

    name: str
    key: str
    actor: Actor[Shard]
    gpu: bool
    heavy: bool = False
    """Whether its work takes so much longer than reading that a large file is worth cutting up."""


@dataclass(frozen=True)
class Dataset(Stage):
    shards: Sequence[Shard]
    seconds: float
    cached: bool


def finished_dataset(shards: Sequence[Shard], folder: str) -> Dataset | None:
    key, manifest = _key(shards), f"{folder}/{storage.MANIFEST}"
    if storage.exists(manifest) and (last := storage.read_json(manifest))["key"] == key and not unwritten(shards):
        return Dataset(folder, key, last["summary"], shards, last["seconds"], cached=True)
    return None


def _key(shards: Sequence[Shard]) -> str:
    return key_of([(shard.name, shard.key) for shard in shards])


def build(work: Pass, files: list[str], folder: str, resources: Resources, ray_from: float = 0) -> Dataset:
    """Off a cluster, Ray starts only for `ray_from` characters or more."""
    shards = plan_shards(files, folder, work.key)
    if dataset := finished_dataset(shards, folder):
        return dataset
    check_replaceable(shards)
    started, key, manifest = time.monotonic(), _key(shards), f"{folder}/{storage.MANIFEST}"
    storage.remove(manifest)
    storage.remove_drafts(folder)
    set_others_aside(folder, shards)
    pending = unwritten(shards)
    while True:
        problems = _write(work, pending, resources, ray_from)
        # After a bad file too: readers of the folder do not look for its manifest.
        failed = set(unwritten(pending))
        done = [shard for shard in shards if shard not in failed]
        set_others_aside(folder, done)
        pending = _revise(done, resources)
        raise_any(problems, len(shards))
        if not pending:
            break
    storage.remove(f"{folder}/{PIECES}")
    summary = {"files": len(shards), "documents": sum(storage.each(len, shards))}
    seconds = round(time.monotonic() - started, 1)
    storage.write_json(manifest, {"key": key, "seconds": seconds, "summary": summary})
    return Dataset(folder, key, summary, shards, seconds, cached=False)


def _write(work: Pass, shards: list[Shard], resources: Resources, ray_from: float) -> list[str]:
    """Returns the problem of each file that had one."""
    sizes = dict(zip(shards, storage.each(text_size, [shard.source for shard in shards]), strict=True))
    total, shards = sum(sizes.values()), sorted(shards, key=lambda shard: -sizes[shard])
    small = total < ray_from or (len(shards) == 1 and not work.heavy)
    if not shards or (ray_from and small and not session.on_cluster()):
        return problems_of(work.name, work.actor, shards, None)
    workers = max(2, allot(resources, 1, gpu=work.gpu, threads=False).slots)
    large = [shard for shard in shards if work.heavy and sizes[shard] > max(2 * PIECE_CHARACTERS, total / workers)]
    cutters = resources if len(large) > _FILES_CUT_ALONE else None
    problems = problems_of("cutting", lambda _: cut, large, cutters)
    pieces = list(map(pieces_of, large))
    tasks = shards[len(large) :] + unwritten([piece for each in pieces for piece in each])
    problems += problems_of(work.name, work.actor, tasks, resources, gpu=work.gpu)
    whole = list(compress(large, (each and not unwritten(each) for each in pieces)))
    return problems + problems_of("joining", lambda _: join, whole, cutters)


def _revise(shards: list[Shard], resources: Resources) -> list[Shard]:
    """Leaves one row for each live PMID. Returns the shards that must be written again first."""
    due, lacking = revisions(shards)
    many = sum(len(revision.live) for revision in due) > _ROWS_REVISED_ALONE
    run_pool("revising", lambda _: Revision.apply, due, resources if many else None)
    return lacking


def build_stage(run: Run, work: Pass, paths: list[str], folder: str) -> Dataset:
    files = document_files(paths)
    if run.dry and not finished_dataset(plan_shards(files, folder, work.key), folder):
        raise NotRunError
    dataset = build(work, files, folder, run.recipe.resources)
    run.finished(work.name, dataset, dataset.seconds, cached=dataset.cached)
    return dataset
