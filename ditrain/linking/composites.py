"""Mentions of several concepts at once, such as `breast and ovarian cancer`."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ditrain.arrays import Ints, Mask
from ditrain.linking.queries import Queries

_JOINT = re.compile(r" (?:, )?(?:and / or|and|or|/) ")
_MOST_WORDS = 16


def composite_parts(queries: Queries, lists: Callable[[list[str]], Mask]) -> tuple[Queries, Ints]:
    """A query for each part, and the query that it is part of. Only a name whose every part is listed is split."""
    readings = [(row, parts) for row, key in enumerate(queries.keys) for parts in _readings(key)]
    keys = list({key for row, parts in readings for key in (queries.keys[row], *parts)})
    listed, chosen = dict(zip(keys, lists(keys), strict=True)), dict[int, list[str]]()
    for row, parts in readings:
        if not listed[queries.keys[row]] and all(map(listed.get, parts)):
            chosen.setdefault(row, parts)
    rows = np.array([row for row, parts in chosen.items() for _ in parts], np.int64)
    return replace(queries[rows], keys=np.array([key for parts in chosen.values() for key in parts], object)), rows


def _readings(key: str) -> list[list[str]]:
    """The items may share the last one's end or the first one's start. The most that is shared comes first."""
    if not (joint := _JOINT.search(key)) or key.count(" ") > _MOST_WORDS:
        return []
    items, last = key[: joint.start()].split(" , "), key[joint.end() :]
    firsts, lasts = items[0].split(), last.split()
    ends = [[*(" ".join([item, *lasts[cut:]]) for item in items), last] for cut in range(1, len(lasts))]
    starts = [
        [items[0], *(" ".join([*firsts[:cut], item]) for item in (*items[1:], last))]
        for cut in range(len(firsts) - 1, 0, -1)
    ]
    return [*ends, *starts, [*items, last]]
