"""What gold mentions teach without a network: their wordings, and how often each concept has each type."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ditrain.arrays import Floats, Ints, places_in
from ditrain.artifacts import read_config, write_config
from ditrain.linking.context import Guesses
from ditrain.linking.index import NameIndex
from ditrain.linking.name_encoder import NameEncoder
from ditrain.linking.names import Names
from ditrain.linking.queries import Queries
from ditrain.linking.scores import Columns
from ditrain.vocabulary.store import Vocabulary


@dataclass(frozen=True)
class Memory:
    wordings: Names
    """Each weight is the share of that wording's mentions that the concept took."""
    types: list[str]
    concepts: Ints
    """Sorted."""
    counts: Floats
    """Mentions, by place in `concepts` and in `types`."""

    @classmethod
    def of(cls, queries: Queries, answers: Ints, encoder: NameEncoder | None) -> "Memory":
        uses = Counter(queries.keys)
        shares = np.array([1 / uses[key] for key in queries.keys], np.float32)
        types, kinds = np.unique(queries.types, return_inverse=True)
        concepts, rows = np.unique(answers, return_inverse=True)
        counts = np.zeros((len(concepts), len(types)), np.float32)
        np.add.at(counts, (rows, kinds), 1)
        wordings = Names.of(NameIndex.build(queries.keys.tolist(), answers, shares), None, encoder)
        return cls(wordings, types.tolist(), concepts, counts)

    def columns(self, queries: Queries, candidates: Ints, vocabulary: Vocabulary, guesses: Guesses | None) -> Columns:
        """A type counts only if gold mentions had it. Where a mention has none, the classifier's guesses imply one."""
        rows, seen = places_in(self.concepts, candidates)
        totals, bounds = self.counts.sum(1), vocabulary.name_bounds
        shares = self.counts / totals[:, None]
        distinct, places = np.unique(candidates.clip(0), return_inverse=True)
        listed, given = self._numbers(vocabulary.types(distinct))[places], self._numbers(queries.types)[:, None]
        columns = {
            "frequency": np.log1p(totals[rows] * seen),
            "names": np.log1p(bounds[distinct + 1] - bounds[distinct])[places],
            "remembered type": (2 * shares[rows, given] - 1) * seen * (given >= 0),
            "type": np.where(listed == given, 1, -1) * ((listed >= 0) & (given >= 0)),
        }
        if guesses:
            expected = guesses.chances.cpu().numpy() @ shares
            by_vocabulary = np.take_along_axis(expected, listed, 1) * (listed >= 0)
            columns["expected type"] = np.where(seen, np.einsum("mt,mct->mc", expected, shares[rows]), by_vocabulary)
        return columns

    def _numbers(self, types: Iterable[str]) -> Ints:
        numbers = {kind: number for number, kind in enumerate(self.types)}
        return np.array([numbers.get(kind, -1) for kind in types])

    def save(self, folder: Path) -> None:
        write_config(folder, "memory", types=self.types)
        self.wordings.save(folder)
        np.savez(folder / "counts.npz", concepts=self.concepts, counts=self.counts)

    @classmethod
    def load(cls, folder: Path, encoder: NameEncoder | None) -> "Memory":
        types = read_config(folder, "memory")["types"]
        return cls(Names.load(folder, None, encoder), types, **np.load(folder / "counts.npz"))
