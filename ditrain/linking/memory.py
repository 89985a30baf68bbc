"""What gold mentions teach without a network: their wordings, and how often each concept has each type."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ditrain.arrays import Floats, Ints, places_in
from ditrain.artifacts import read_config, write_config
from ditrain.linking.index import NameIndex
from ditrain.linking.queries import Queries


@dataclass(frozen=True)
class Memory:
    wordings: NameIndex
    """Each weight is the share of that wording's mentions that the concept took."""
    types: list[str]
    concepts: Ints
    """Sorted."""
    counts: Floats
    """Mentions, by place in `concepts` and in `types`."""

    @classmethod
    def of(cls, queries: Queries, answers: Ints) -> "Memory":
        uses = Counter(queries.keys)
        shares = np.array([1 / uses[key] for key in queries.keys], np.float32)
        types, kinds = np.unique(queries.types, return_inverse=True)
        concepts, rows = np.unique(answers, return_inverse=True)
        counts = np.zeros((len(concepts), len(types)), np.float32)
        np.add.at(counts, (rows, kinds), 1)
        return cls(NameIndex.build(queries.keys.tolist(), answers, shares), types.tolist(), concepts, counts)

    def columns(self, queries: Queries, candidates: Ints) -> dict[str, Floats]:
        rows, seen = places_in(self.concepts, candidates)
        totals = self.counts.sum(1)[rows]
        kinds = np.array([self.types.index(kind) if kind in self.types else -1 for kind in queries.types])[:, None]
        agreement = (2 * self.counts[rows, kinds] / totals - 1) * seen * (kinds >= 0)
        return {"frequency": np.log1p(totals * seen), "remembered type": agreement.astype(np.float32)}

    def save(self, folder: Path) -> None:
        write_config(folder, "memory", types=self.types)
        self.wordings.save(folder)
        np.savez(folder / "counts.npz", concepts=self.concepts, counts=self.counts)

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        return cls(NameIndex.load(folder), read_config(folder, "memory")["types"], **np.load(folder / "counts.npz"))
