"""The one training loop. It resumes from its own checkpoint to the very same weights, on any number of ranks."""

import io
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch import distributed as dist
from torch.optim import Optimizer

from ditrain import storage
from ditrain.arrays import Ints
from ditrain.artifacts import PROGRESS
from ditrain.devices import CPU, NO_MEMORY, mixed_precision
from ditrain.errors import InputError
from ditrain.optimising import Muon

_WARM_UP, _MOST_HALVINGS = 0.05, 7


class Batch(NamedTuple):
    """One of the `parts` that a batch is cut into so that it fits a GPU's memory."""

    number: int
    part: int = 0
    parts: int = 1

    def share(self, rows: Ints) -> Ints:
        parts = min(self.parts, len(rows))
        return rows[self.part % parts :: parts]

    def rows(self, count: int, size: int, seed: int) -> Ints:
        """When each epoch goes through `count` rows in its own order, `size` at a time."""
        epoch, first = divmod(self.number * size, count)
        return self.share(shuffled(count, seed, epoch + 1)[np.arange(first, first + size) % count])

    def pick(self, count: int, seed: int) -> int:
        """Which of `count` ready batches it is, when each epoch has its own order."""
        epoch, place = divmod(self.number, count)
        return int(shuffled(count, seed, epoch)[place])


@dataclass(frozen=True)
class Trainer:
    """Where one training run works. With `torch.distributed` initialised, each rank has its own."""

    folder: str
    device: torch.device = CPU
    checkpoint_seconds: float = 20
    part: str = "model"
    """Keeps apart the checkpoints of several models that train in one folder."""

    @property
    def rank(self) -> int:
        return dist.get_rank() if dist.is_initialized() else 0

    @property
    def ranks(self) -> int:
        return dist.get_world_size() if dist.is_initialized() else 1

    def fit(
        self,
        model: nn.Module,
        loss_of: Callable[[Batch], Tensor],
        batches: int,
        *,
        learning_rate: float,
        seed: int,
        weight_decay: float = 0.01,
        matrices: Sequence[nn.Parameter] = (),
    ) -> float:
        """Minimises `loss_of` each batch in turn, and returns the seconds that a batch took.

        The ranks share the numbers out. A batch and its dropout depend on its number alone, so a checkpoint
        needs no random state. Muon moves the `matrices`, and AdamW all other weights.
        """
        model.to(self.device).train()
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        others = [weight for weight in weights if id(weight) not in map(id, matrices)]
        adam = torch.optim.AdamW(others, learning_rate, (0.9, 0.98), weight_decay=weight_decay, fused=True)
        optimizers: list[Optimizer] = [adam, Muon(matrices, learning_rate, weight_decay)] if matrices else [adam]
        steps = max(1, batches // self.ranks)
        losses = self._restore(model, optimizers)
        started, left = time.monotonic(), range(len(losses), steps)
        save_at, report_at = started + self.checkpoint_seconds, 0.0
        for step in left:
            number = (step * self.ranks + self.rank) % batches
            torch.manual_seed(seed * 1_000_003 + number)
            warm_up = (step + 1) / (_WARM_UP * steps + 1)
            loss = self._backward(model, loss_of, number)
            self._average_gradients(weights)
            nn.utils.clip_grad_norm_(weights, 1.0)
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = learning_rate * min(warm_up, (1 - step / steps) / (1 - _WARM_UP))
                optimizer.step()
                optimizer.zero_grad()
            losses.append(loss)
            if self.rank == 0 and (now := time.monotonic()) >= min(save_at, report_at):
                if now >= save_at:
                    self._save(model, optimizers, losses)
                    # A large model saves less often, so that saving never takes over 5% of the time.
                    save_at = now + max(self.checkpoint_seconds, 20 * (time.monotonic() - now))
                self._report(losses, steps)
                report_at = now + 2
        if self.rank == 0:
            self._report(losses, steps)
        model.eval()
        return (time.monotonic() - started) / max(1, len(left) * self.ranks)

    def report(self, step: int, steps: int, **more: object) -> None:
        storage.write_json(f"{self.folder}/{PROGRESS}", {"step": step, "steps": steps, **more})

    def discard_checkpoints(self) -> None:
        storage.remove(f"{self.folder}/checkpoints")

    @property
    def _checkpoint(self) -> str:
        return f"{self.folder}/checkpoints/{self.part}.pt"

    def _backward(self, model: nn.Module, loss_of: Callable[[Batch], Tensor], number: int) -> float:
        """A batch that runs out of memory is halved until it fits, and the gradients of its parts add up."""

        def in_parts(parts: int) -> float:
            total = 0.0
            for part in range(parts):
                with mixed_precision(self.device):
                    loss = loss_of(Batch(number, part, parts)) / parts
                loss.backward()
                total += loss.item()
            return total

        for halvings in range(_MOST_HALVINGS):
            with suppress(torch.OutOfMemoryError):
                return in_parts(2**halvings)
            model.zero_grad()
        raise InputError(NO_MEMORY)

    def _average_gradients(self, weights: list[nn.Parameter]) -> None:
        if self.ranks == 1:
            return
        gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        flat = torch.cat([gradient.flatten() for gradient in gradients]) / self.ranks
        dist.all_reduce(flat)
        for weight, part in zip(weights, flat.split([weight.numel() for weight in weights]), strict=True):
            weight.grad = part.view_as(weight)

    def _restore(self, model: nn.Module, optimizers: list[Optimizer]) -> list[float]:
        if not storage.exists(self._checkpoint):
            return []
        with storage.open_input(self._checkpoint) as file:
            state = torch.load(file, self.device, weights_only=True)
        model.load_state_dict(state["model"])
        for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        return list(state["losses"])

    def _save(self, model: nn.Module, optimizers: list[Optimizer], losses: list[float]) -> None:
        saved = [optimizer.state_dict() for optimizer in optimizers]
        with storage.new_file(self._checkpoint) as draft:
            data = io.BytesIO()  # writing by itself, torch would hide a full disk behind an error of its own
            torch.save({"model": model.state_dict(), "optimizers": saved, "losses": losses}, data)
            draft.write_bytes(data.getbuffer())

    def _report(self, losses: list[float], steps: int) -> None:
        curve = [round(float(part.mean()), 5) for part in np.array_split(losses, min(len(losses), 100))]
        self.report(len(losses), steps, loss=curve)


@lru_cache(4)
def shuffled(count: int, seed: int, epoch: int) -> Ints:
    return np.random.default_rng([seed, epoch]).permutation(count)
