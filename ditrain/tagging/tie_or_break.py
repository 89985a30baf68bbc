"""AutoNER's scheme (Shang and others, 2018): tie or break each pair of neighbours, then type the spans between breaks.

Where a dictionary has only part of a name, the ties inside that part are still right.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ditrain.arrays import Floats, Ints, Mask, bounds_of, owners
from ditrain.tagging.labels import END, INSIDE, OUTSIDE, UNKNOWN, encode


class TieOrBreak(nn.Module):
    """A token has a score for a tie on each side, and for each type or none as a span's first and last token."""

    def __init__(self, types: int) -> None:
        super().__init__()
        self._sizes = [1, 1, types + 1, types + 1]
        self.width = sum(self._sizes)

    def cost(self, scores: Tensor, lengths: Ints, labels: Ints) -> Tensor:
        ties, as_first, as_last = self._parts(scores, lengths)
        kinds, roles = np.divmod(labels - 1, 4)
        known = labels != UNKNOWN
        tied = (labels > OUTSIDE) & ((roles == INSIDE) | (roles == END))
        judged = np.flatnonzero(known & np.roll(known, 1) & _follows(lengths))
        first, last = _spans(tied)
        first, last = first[known[first]], last[known[first]]
        wanted_ties, wanted_types = (torch.from_numpy(a).to(ties.device) for a in (tied[judged], kinds[first] + 1))
        cost = binary_cross_entropy_with_logits(ties[judged], wanted_ties.float(), reduction="sum")
        return cost + cross_entropy(as_first[first] + as_last[last - 1], wanted_types.long(), reduction="sum")

    def decode(self, scores: Tensor, lengths: Ints) -> tuple[Ints, Floats]:
        ties, as_first, as_last = self._parts(scores, lengths)
        first, last = _spans((ties > 0).cpu().numpy() & _follows(lengths))
        chances, choices = (best.cpu().numpy() for best in (as_first[first] + as_last[last - 1]).softmax(1).max(1))
        typed = choices > 0
        return encode(len(ties), first[typed], last[typed], choices[typed] - 1), np.repeat(chances, last - first)

    def _parts(self, scores: Tensor, lengths: Ints) -> tuple[Tensor, Tensor, Tensor]:
        """Token after token. A tie is with the token before."""
        sentences = owners(lengths)
        flat = scores[np.arange(len(sentences)) - bounds_of(lengths)[sentences], sentences]
        leftward, rightward, as_first, as_last = flat.split(self._sizes, 1)
        return (leftward + rightward.roll(1, 0))[:, 0], as_first, as_last


def _follows(lengths: Ints) -> Mask:
    """Whether each token has one before it in its sentence."""
    follows: Mask = np.diff(owners(lengths), prepend=-1) == 0
    return follows


def _spans(tied: Mask) -> tuple[Ints, Ints]:
    first = np.flatnonzero(~tied)
    return first, np.append(first[1:], len(tied))
