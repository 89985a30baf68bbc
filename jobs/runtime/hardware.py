"""What the cluster has or can add, and what each worker should ask for."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from ditrain.errors import InputError
from ditrain.settings.recipe import Resources
from jobs.runtime import session


@dataclass(frozen=True)
class Allotment:
    slots: int
    """How many workers can run at once."""
    cpus: int
    gpus: float

    @property
    def device(self) -> str:
        """Called on a worker. A test cluster may declare GPUs that are only logical."""
        import torch

        return "cuda" if self.gpus and torch.cuda.is_available() else "cpu"


def capacity(resources: Resources) -> tuple[int, int]:
    """The cores and GPUs that a run may use, counting the nodes that the autoscaler would add."""
    session.start()
    import ray

    present, addable = ray.cluster_resources(), _addable()
    scalable = {name: sum(kind[name] for kind in addable) for name in ("CPU", "GPU")}
    if session.on_cluster() and not addable:  # as on KubeRay, where only the user knows
        scalable = {"CPU": resources.cpus or 0, "GPU": resources.gpus or 0}
    cpus, gpus = (int(max(present.get(kind, 0), scalable.get(kind, 0))) for kind in ("CPU", "GPU"))
    if resources.gpus and resources.gpus > gpus:
        where = "this cluster can have at most" if session.on_cluster() else "this machine has"
        raise InputError(f"resources.gpus is {resources.gpus}, but {where} {gpus}. Lower it, or leave it out.")
    if not cpus:
        raise InputError(
            "This cluster has no cores for work, and none is known to come. Add a node, or set resources.cpus."
        )
    return min(cpus, resources.cpus or cpus), gpus if resources.gpus is None else resources.gpus


def allot(resources: Resources, workers: int, *, gpu: bool, threads: bool = True) -> Allotment:
    """Shares the hardware among this many workers. GPU work waits for a GPU wherever one can be had."""
    cpus, gpus = capacity(resources)
    if gpu and gpus:
        return Allotment(gpus * int(1 / resources.gpus_per_worker), 1, resources.gpus_per_worker)
    import ray

    # Asking for more would have the autoscaler start GPU nodes for their cores.
    cpus = min(cpus, int(sum(kind["CPU"] for kind in _addable() if not kind["GPU"])) or cpus)
    largest_node = max(int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"])
    each = max(1, min(cpus // workers, largest_node, 16)) if threads else 1
    return Allotment(cpus // each, each, 0)


def _addable() -> list[dict[str, float]]:
    """For each kind of node, what all of them have together. Ray tells no driver, but `ray up` leaves its file here."""
    file = Path.home() / "ray_bootstrap_config.yaml"
    config = yaml.safe_load(file.read_bytes()) if session.on_cluster() and file.exists() else {}
    return [
        {name: kind.get("resources", {}).get(name, 0) * kind.get("max_workers", 0) for name in ("CPU", "GPU")}
        for kind in config.get("available_node_types", {}).values()
    ]


def check_workers(resources: Resources, stage: str, workers: int) -> None:
    """Ray Train would wait for ever for a group that cannot be placed."""
    allotment = allot(resources, workers, gpu=True)
    if workers > allotment.slots:
        raise InputError(
            f"{stage}.workers is {workers}, but there are {'GPUs' if allotment.gpus else 'cores'} "
            f"for only {allotment.slots}. Lower it."
        )
    if workers > 1 and 0 < allotment.gpus < 1:
        raise InputError(f"{stage}.workers is {workers}, which needs whole GPUs. Set resources.gpus_per_worker=1.")
