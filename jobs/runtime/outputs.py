"""Guards on where a command writes: never over someone else's work, and never two runs at once."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ditrain import listing, storage
from ditrain.errors import InputError
from jobs.runtime import session
from jobs.runtime.locks import locked


def check_free(folder: str, kind: str) -> None:
    """It must be new, empty, or made by the same kind of command."""
    if storage.exists(folder) and not storage.exists(_mark(folder, kind)):
        others = [name for name in storage.children(folder) if name[0] != "."] if storage.is_folder(folder) else [""]
        if others:
            raise InputError(f"{folder} exists and is not a {kind} that ditrain made. Give --out a new folder.")


def _mark(folder: str, kind: str) -> str:
    return f"{folder}/{listing.OUTPUT_MARK}.{kind}"


@contextmanager
def claimed(folder: str, kind: str) -> Iterator[str]:
    check_free(folder, kind)
    with locked(folder):
        if not storage.exists(mark := _mark(folder, kind)):
            storage.write_json(mark, kind)
        yield folder


def check_apart(out: str, inputs: Iterable[str]) -> None:
    for file in inputs:
        if f"{file if storage.is_remote(file) else os.path.realpath(file)}/".startswith(f"{out}/"):
            raise InputError(f"The input {file} is where the output would go. Give another --out.")


def target_of(out: str) -> str:
    """Output is renamed into place, which would replace a link, a pipe or a device instead of writing to it."""
    if out == "-" or storage.is_remote(out):
        return out.rstrip("/")
    path = Path(out).expanduser().resolve()
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{out} is not a file or a folder. Use --out - and redirect standard output.")
    return str(path)


@contextmanager
def replacing(file: str, overwrite: bool) -> Iterator[None]:
    """Lets a file be written if it is new, empty, or still as ditrain last wrote it."""
    receipt = str(storage.cache_folder() / "written" / storage.digest(file))
    if storage.exists(file) and storage.info(file).size and not overwrite:
        ours = storage.exists(receipt) and storage.read_json(receipt) == listing.fingerprint(file)
        if not ours:
            raise InputError(f"{file} exists, and ditrain did not write it. Give another --out, or --overwrite.")
    yield
    storage.write_json(receipt, listing.fingerprint(file))


def check_shared(out: str, inputs: Iterable[str]) -> None:
    """On a cluster, fails now if the other nodes cannot see a local path, or if the job's end would lose it."""
    if not session.on_cluster():
        return
    if "/runtime_resources/" in os.getcwd() and Path(out).is_relative_to(os.getcwd()):
        raise InputError(
            f"{out} is inside the job's copy of the working folder, which Ray deletes. "
            "Give --out an absolute path or an s3:// address."
        )
    session.start()
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    paths = [path for path in (out, *inputs) if not storage.is_remote(path)]
    unseen = ray.remote(num_cpus=0)(lambda: next((path for path in paths if not os.path.exists(path)), None))
    if paths and not ray.cluster_resources().get("CPU"):  # with every worker scaled down, bring one up to ask
        ray.get(unseen.options(num_cpus=1).remote())
    others = [n for n in ray.nodes() if n["Alive"] and n["NodeID"] != ray.get_runtime_context().get_node_id()]
    for node in others if paths else []:
        there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
        if path := ray.get(unseen.options(scheduling_strategy=there).remote()):
            raise InputError(
                f"The node {node['NodeManagerAddress']} cannot see {path}. Use s3://, gs:// or a shared mount."
            )
