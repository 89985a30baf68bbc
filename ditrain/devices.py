"""Devices: mixed precision where the hardware has it, and batches that outgrow a GPU's memory."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

import torch

from ditrain.errors import InputError

T = TypeVar("T")
R = TypeVar("R")
CPU = torch.device("cpu")
NO_MEMORY = (
    "The GPU is out of memory for even the smallest batch. Raise resources.gpus_per_worker, or use a smaller model."
)


@cache
def _has_bfloat16(kind: str) -> bool:
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return kind == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 is three to four times as fast where it is native, and slower than float32 elsewhere."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device.type))


def in_halves(work: Callable[[Sequence[T]], R], items: Sequence[T]) -> list[R]:
    """The results for the whole batch, or for its parts if it has to be halved to fit."""
    try:
        return [work(items)]
    except RuntimeError as error:
        if "out of memory" not in str(error):  # CTranslate2 has no class for it
            raise
    if len(items) < 2:
        raise InputError(NO_MEMORY)
    return [*in_halves(work, items[: len(items) // 2]), *in_halves(work, items[len(items) // 2 :])]


def device_of(module: torch.nn.Module) -> torch.device:
    return next(module.parameters()).device


def choose_device(name: str) -> torch.device:
    """`auto` is the GPU where there is one."""
    try:
        return torch.empty(0, device=name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu").device
    except (RuntimeError, AssertionError):
        raise InputError(f"This machine has no device {name!r}. Give auto, cpu or a GPU's, such as cuda.") from None
