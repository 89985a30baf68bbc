"""Concept ids as corpora write them: with or without a prefix, and sometimes several joined."""

import re

_NONE = {"", "-", "-1", "NIL"}


def split_ids(concept_id: str | None) -> list[str]:
    return [part for part in map(str.strip, re.split(r"[|+,]", concept_id or "")) if part not in _NONE]


def bare(concept_id: str) -> str:
    return concept_id.rpartition(":")[2]


def same_concept(one: str, other: str) -> bool:
    """`MESH:D001241` is `D001241`, but `HP:0000001` is not `MONDO:0000001`."""
    return one.lower() == other.lower() or one == bare(other) or bare(one) == other
