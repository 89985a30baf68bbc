"""Turns a mention's columns of scores into one concept, or NIL."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from ditrain.arrays import Floats, Ints
from ditrain.linking.hits import NIL
from ditrain.linking.scores import Scores
from ditrain.stored import StoredModule

_PAPER_COLUMNS = ("string", "classifier", "definition")


class Combiner(StoredModule):
    """With `hidden` 0, the paper's maximum. Otherwise a softmax over the candidates and "none of them"."""

    kind = "combiner"

    def __init__(self, columns: list[str], hidden: int, threshold: float, depth: int = 1) -> None:
        super().__init__(columns=columns, hidden=hidden, threshold=threshold, depth=depth)
        self.columns, self.hidden, self.threshold = columns, hidden, threshold
        # Each candidate is seen beside the best value that any of its rivals has in each column.
        widths = [2 * len(columns), *[hidden] * depth, 1] if hidden else []
        self.layers = nn.Sequential(*[part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.GELU())][:-1])

    def forward(self, scores: Scores) -> Tensor:
        """Logits for each candidate, and in the last place for none of them."""
        values = torch.from_numpy(scores.of_columns(self.columns))
        logits = self.layers(torch.cat([values, values.amax(1, keepdim=True).expand_as(values)], 2))[..., 0]
        return nn.functional.pad(logits.float().masked_fill(torch.from_numpy(scores.candidates == NIL), -1e4), (0, 1))

    @torch.no_grad()
    def chances(self, scores: Scores) -> Floats:
        if self.hidden:
            return self(scores).softmax(1)[:, :-1].numpy()  # type: ignore[no-any-return]
        return scores.of_columns([name for name in _PAPER_COLUMNS if name in self.columns]).max(2)  # type: ignore[no-any-return]

    def choose(self, scores: Scores) -> tuple[Ints, Floats]:
        """Each mention's concept and its score. For NIL, the score is one less that of the best candidate."""
        chances = self.chances(scores)
        best, top = chances.argmax(1), chances.max(1)
        concepts = np.where(top >= self.threshold, scores.candidates[np.arange(len(best)), best], NIL)
        return concepts, np.where(concepts == NIL, 1 - top, top).clip(0, 1)
