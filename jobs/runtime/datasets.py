"""Turns input files into a Parquet dataset, doing only the files that it does not hold yet."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ditrain import storage
from ditrain.corpus.shards import Shard, plan_shards, reconcile, set_others_aside
from ditrain.formats.reading import document_files
from ditrain.settings.recipe import Resources
from jobs.runtime import session
from jobs.runtime.outputs import MANIFEST
from jobs.runtime.pool import Actor, run_pool
from jobs.runtime.stages import NotRunError, Run, Stage, key_of


@dataclass(frozen=True)
class Pass:
    """One pass over documents."""

    name: str
    key: str
    actor: Actor[Shard]
    gpu: bool


@dataclass(frozen=True)
class Dataset(Stage):
    shards: Sequence[Shard]
    seconds: float
    cached: bool


def finished_dataset(shards: Sequence[Shard], folder: str) -> Dataset | None:
    key, manifest = _key(shards), f"{folder}/{MANIFEST}"
    if (
        storage.exists(manifest)
        and (last := storage.read_json(manifest))["key"] == key
        and all(map(Shard.is_written, shards))
    ):
        return Dataset(folder, key, last["summary"], shards, last["seconds"], cached=True)
    return None


def _key(shards: Sequence[Shard]) -> str:
    return key_of([(shard.name, shard.key) for shard in shards])


def build(work: Pass, files: list[str], folder: str, resources: Resources, ray_from: int = 0) -> Dataset:
    """Ray starts only for several files that have `ray_from` bytes between them, or always if that is 0."""
    shards = plan_shards(files, folder, work.key)
    if dataset := finished_dataset(shards, folder):
        return dataset
    started, key, manifest = time.monotonic(), _key(shards), f"{folder}/{MANIFEST}"
    storage.remove(manifest)
    storage.remove_drafts(folder)
    set_others_aside(folder, shards)
    pending = [shard for shard in shards if not shard.is_written()]
    while True:
        sizes = {shard: storage.info(shard.source).size for shard in pending}
        small = ray_from and not session.on_cluster() and (len(sizes) == 1 or sum(sizes.values()) < ray_from)
        largest_first = sorted(pending, key=lambda shard: -sizes[shard])
        run_pool(work.name, work.actor, largest_first, None if small else resources, gpu=work.gpu)
        if not (pending := reconcile(shards)):
            break
    summary = {"files": len(shards), "documents": sum(map(len, shards))}
    seconds = round(time.monotonic() - started, 1)
    storage.write_json(manifest, {"key": key, "seconds": seconds, "summary": summary})
    return Dataset(folder, key, summary, shards, seconds, cached=False)


def build_stage(run: Run, work: Pass, paths: list[str], folder: str) -> Dataset:
    files = document_files(paths)
    if run.dry and not finished_dataset(plan_shards(files, folder, work.key), folder):
        raise NotRunError
    dataset = build(work, files, folder, run.recipe.resources)
    run.finished(work.name, dataset, dataset.seconds, cached=dataset.cached)
    return dataset
