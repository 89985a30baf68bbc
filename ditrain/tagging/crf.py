"""One CRF for exact labels, partial labels and IOBES constraints.

Tensors are (time, batch, label). A sentence is taken to lie between two runs of O, so padding is
just more O: no start state, stop state or length mask is needed.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ditrain.arrays import Floats, Ints, Mask, bounds_of, padded
from ditrain.tagging.labels import OUTSIDE, allowed, label_count, legal_moves


class CRF(nn.Module):
    legal: Tensor

    def __init__(self, types: int) -> None:
        super().__init__()
        self._types, self.width = types, label_count(types)
        self.moves = nn.Parameter(torch.zeros(self.width, self.width))
        self.register_buffer("legal", torch.from_numpy(legal_moves(types)), persistent=False)

    def cost(self, scores: Tensor, lengths: Ints, labels: Ints) -> Tensor:
        """`labels` are those of all sentences, end to end."""
        places, inside = padded(bounds_of(lengths)[:-1], lengths)
        mask = torch.from_numpy(allowed(np.where(inside, labels[places], OUTSIDE), self._types))
        return self.loss(close_padding(scores, inside), mask.to(scores.device)).sum()

    def decode(self, scores: Tensor, lengths: Ints) -> tuple[Ints, Floats]:
        """The best labels of all sentences, end to end, and their probabilities."""
        _, inside = padded(np.zeros_like(lengths), lengths)
        scores = close_padding(scores, inside)
        path = self.best_path(scores)
        chances = self.marginals(scores).gather(2, path[..., None])[..., 0]
        return path.T.cpu().numpy()[inside.T], chances.T.cpu().numpy()[inside.T]

    def loss(self, scores: Tensor, allowed: Tensor) -> Tensor:
        """For each sentence, minus the log of the probability of all paths through allowed labels."""
        both = torch.cat([scores, scores.masked_fill(~allowed, -torch.inf)], 1)
        every, wanted = self.log_total(both).chunk(2)
        return (every - wanted).float()

    def log_total(self, scores: Tensor) -> Tensor:
        """The forward algorithm on rescaled probabilities, where a step is one matrix product."""
        peaks = scores.detach().amax(2, keepdim=True)
        weights, moves = (scores - peaks).double().exp(), self.moves.double().exp() * self.legal
        reached, totals = moves[OUTSIDE], []
        for weight in weights:
            reached = reached * weight
            totals.append(reached.sum(1, keepdim=True))
            reached = (reached / totals[-1]) @ moves
        return (torch.stack(totals).log() + peaks).sum((0, 2)) + reached[:, OUTSIDE].log()

    def marginals(self, scores: Tensor) -> Tensor:
        with torch.enable_grad():
            scores = scores.detach().requires_grad_()
            return torch.autograd.grad(self.log_total(scores).sum(), scores)[0]

    @torch.no_grad()
    def best_path(self, scores: Tensor) -> Tensor:
        moves = self.moves.masked_fill(~self.legal, -torch.inf)
        reached, sources = moves[OUTSIDE], []
        for score in scores:
            reached, source = ((reached + score)[:, :, None] + moves).max(1)
            sources.append(source)
        path = [torch.full_like(sources[0][:, :1], OUTSIDE)]
        for source in reversed(sources):
            path.append(source.gather(1, path[-1]))
        return torch.stack(path[:0:-1])[:, :, 0]


def close_padding(scores: Tensor, inside: Mask) -> Tensor:
    """Scores under which every position past a sentence's end is O."""
    only_outside = scores.new_full(scores.shape[-1:], -torch.inf)
    only_outside[OUTSIDE] = 0
    return torch.where(torch.from_numpy(inside[..., None]).to(scores.device), scores, only_outside)
