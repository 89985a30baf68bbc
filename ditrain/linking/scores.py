"""The table that a combiner reads: for each mention and candidate, a row of named scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ditrain.arrays import Floats, Ints
from ditrain.linking.hits import NIL

Columns = dict[str, Floats]
"""Each has a value for each mention and candidate, or one for each mention."""


@dataclass(frozen=True)
class Scores:
    candidates: Ints
    """(mention, candidate): a row of the vocabulary, or NIL where a mention has fewer than the rest."""
    columns: list[str]
    values: Floats
    """(mention, candidate, column)."""

    def __getitem__(self, rows: Ints | slice) -> "Scores":
        return Scores(self.candidates[rows], self.columns, self.values[rows])

    def of_columns(self, names: Sequence[str]) -> Floats:
        return self.values.take([self.columns.index(name) for name in names], 2)

    @classmethod
    def of(cls, candidates: Ints, columns: Mapping[str, Floats]) -> "Scores":
        values = np.stack(np.broadcast_arrays(*columns.values()), 2, dtype=np.float32)
        values[candidates == NIL] = 0
        return cls(candidates, list(columns), values)

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> "Scores":
        candidates, values = zip(*((part.candidates, part.values) for part in parts), strict=True)
        return cls(np.concatenate(candidates), parts[0].columns, np.concatenate(values))
