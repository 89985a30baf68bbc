"""Concept ids as corpora write them: with or without a prefix, and sometimes several joined."""

import re
from collections.abc import Iterable

_NONE = {"", "-", "-1", "NIL"}


def split_ids(concept_id: str | None) -> list[str]:
    return [part for part in map(str.strip, re.split(r"[|+,]", concept_id or "")) if part not in _NONE]


def bare(concept_id: str) -> str:
    return concept_id.rpartition(":")[2]


def same_concept(one: str, other: str) -> bool:
    """`MESH:D001241` is `D001241`, but `HP:0000001` is not `MONDO:0000001`."""
    return one.lower() == other.lower() or one == bare(other) or bare(one) == other


class Rows:
    """Finds a vocabulary's row by any way of writing its id."""

    def __init__(self, ids: Iterable[str | None]) -> None:
        self._by_bare: dict[str, list[tuple[str, int]]] = {}
        for row, concept_id in enumerate(ids):
            if concept_id:
                self.add(concept_id, row)

    def add(self, concept_id: str, row: int) -> None:
        self._by_bare.setdefault(bare(concept_id), []).append((concept_id, row))

    def find(self, concept_id: str) -> int | None:
        return next(
            (row for known, row in self._by_bare.get(bare(concept_id), []) if same_concept(known, concept_id)),
            None,
        )
