"""Mixed precision, on the GPUs and CPUs that have it in hardware."""

from functools import cache

import torch

CPU = torch.device("cpu")


@cache
def _has_bfloat16(kind: str) -> bool:
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return kind == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 is three to four times as fast where it is native, and slower than float32 elsewhere."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device.type))


def device_of(module: torch.nn.Module) -> torch.device:
    return next(module.parameters()).device


def choose_device(name: str) -> torch.device:
    """`auto` is the GPU where there is one."""
    return torch.device(name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu")
