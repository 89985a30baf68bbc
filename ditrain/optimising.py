"""Muon (Jordan and others, 2024), for weight matrices that are learnt from nothing.

Its step is as long in a matrix's rare directions as in its common ones. torch's own works in bfloat16
alone, which most CPUs can only emulate.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ditrain.devices import mixed_precision

_MOMENTUM, _ROUNDS = 0.9, 4
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315


def matrices_of(*layers: nn.Module) -> list[nn.Parameter]:
    return [weight for layer in layers for weight in layer.parameters() if weight.ndim == 2]


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[nn.Parameter], learning_rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": learning_rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: object = None) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for matrix in group["params"]:
            velocity = self.state[matrix].setdefault("velocity", torch.zeros_like(matrix))
            velocity.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(velocity, _MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            # Scaled to the usual size of AdamW's step, so that one learning rate suits both.
            matrix.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Brings every singular value near 1, by Newton-Schulz rounds."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    with mixed_precision(matrix.device):
        for _ in range(_ROUNDS):
            gram = matrix @ matrix.T
            matrix = torch.addmm(matrix, gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC), matrix, beta=_LINEAR)
    return matrix
