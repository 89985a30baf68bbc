"""How Ray Train's workers find each other without opening a port to the network.

torch's usual rendezvous listens on every interface, outside Ray's token, even for one worker.
"""

import os
import sys
import tempfile
import uuid
from dataclasses import dataclass
from typing import Any

import ray
import torch
from ray.train.backend import Backend
from ray.train.torch import TorchConfig

from jobs.runtime.session import on_cluster


def backend_for(workers: int) -> TorchConfig:
    if workers == 1 or not on_cluster():
        return _OneMachineConfig()
    return TorchConfig(backend=None if torch.distributed.is_nccl_available() else "gloo")


class _OneMachine(Backend):  # type: ignore[misc]
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: TorchConfig) -> None:
        if (size := len(worker_group)) > 1:
            meeting = f"file://{tempfile.gettempdir()}/ditrain-{uuid.uuid4().hex}"
            ray.get([worker_group.execute_single_async(n, _join, meeting, n, size) for n in range(size)])


@dataclass
class _OneMachineConfig(TorchConfig):  # type: ignore[misc]
    @property
    def backend_cls(self) -> type[_OneMachine]:
        return _OneMachine


def _join(meeting: str, rank: int, size: int) -> None:
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    backend = "nccl" if ray.get_gpu_ids() and torch.cuda.is_available() else "gloo"
    torch.distributed.init_process_group(backend, meeting, rank=rank, world_size=size)
