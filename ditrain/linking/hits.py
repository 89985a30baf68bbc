"""What an index finds, and how it becomes a table by query and candidate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ditrain.arrays import Floats, Ints, Mask

NIL = -1


def pair_numbers(queries: ArrayLike, others: ArrayLike) -> Ints:
    """Two numbers as one, so that pairs can be sorted and searched."""
    pairs: Ints = (np.asarray(queries, np.int64) << 32) + np.asarray(others)
    return pairs


def unpaired(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


@dataclass(frozen=True)
class Hits:
    """One entry for each name found for a query, and each concept that has the name. In the order of the queries."""

    queries: Ints
    concepts: Ints
    names: Ints
    """Which of the index's keys."""
    tfidf: Floats
    """The cosine of weighted 3-grams."""
    meaning: Floats
    """The cosine of the name encoder's vectors, or 0 without one."""
    exact: Mask
    ending: Floats
    """Above 0 where the query is this name with another ending."""
    weight: Floats
    """What the index was told about this name of this concept."""

    def __getitem__(self, rows: Ints | Mask) -> "Hits":
        return Hits(*(column[rows] for column in vars(self).values()))

    def by_spelling(self) -> "Hits":
        """Each concept's most alike name, best first. An equal name leads, then one with another ending."""
        return self._best(np.where(self.exact, 4096, 2 * np.round(1000 * self.ending)) + self.tfidf.astype(float))

    def by_meaning(self) -> "Hits":
        return self._best(self.meaning)

    def top(self, queries: int, size: int) -> Ints:
        """The concepts of each query's first hits, and NIL where it has too few."""
        table, ranks = np.full((queries, size), NIL), np.arange(len(self.queries)) - self._firsts(queries)[self.queries]
        table[self.queries[ranks < size], ranks[ranks < size]] = self.concepts[ranks < size]
        return table

    def among(self, candidates: Ints) -> tuple["Hits", Callable[[Floats], Floats]]:
        """The hits that are candidates, and what lays a value for each out like that table, with 0 elsewhere."""
        rows, places = np.nonzero(candidates[self.queries] == self.concepts[:, None])

        def laid_out(values: Floats) -> Floats:
            table = np.zeros(candidates.shape, np.float32)
            table[self.queries[rows], places] = values
            return table

        return self[rows], laid_out

    def _firsts(self, queries: int) -> Ints:
        return np.searchsorted(self.queries, np.arange(queries))

    def _best(self, merit: Floats) -> "Hits":
        """A tie goes to the greater weight, then the earlier concept."""
        order = np.lexsort((self.concepts, -self.weight, -merit, self.queries))
        return self[order[np.sort(np.unique(pair_numbers(self.queries, self.concepts)[order], return_index=True)[1])]]
