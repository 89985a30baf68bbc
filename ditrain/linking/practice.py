"""Scored mentions with their answers, computed once and shared by every trial of the combiner."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ditrain.arrays import Ints
from ditrain.artifacts import read_config, write_config
from ditrain.linking.hits import NIL
from ditrain.linking.scores import Scores

UNLISTED = -2
"""The answer where the gold concept is one that the linker has never heard of."""


@dataclass(frozen=True)
class Practice:
    scores: Scores
    answers: Ints

    @property
    def places(self) -> Ints:
        """Which candidate is the answer; one past the last if none is."""
        right = (self.scores.candidates == self.answers[:, None]) & (self.scores.candidates != NIL)
        places: Ints = np.pad(right, ((0, 0), (0, 1)), constant_values=True).argmax(1)
        return places

    def save(self, folder: Path) -> None:
        write_config(folder, "practice", columns=self.scores.columns)
        np.save(folder / "candidates.npy", self.scores.candidates)
        np.save(folder / "values.npy", self.scores.values)
        np.save(folder / "answers.npy", self.answers)

    @classmethod
    def load(cls, folder: Path) -> "Practice":
        candidates, values, answers = (np.load(folder / f"{n}.npy", "r") for n in ("candidates", "values", "answers"))
        return cls(Scores(candidates, read_config(folder, "practice")["columns"], values), answers)
