"""What a generator learns from, what it is asked for, and how its answers are stored."""

import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ditrain import storage
from ditrain.errors import InputError
from ditrain.settings.linking import DefineSettings
from ditrain.vocabulary.store import Vocabulary

GENERATED = "generated:"
"""Starts the source of every generated definition, so that none can pass for one that people wrote."""
_SHARD, _NAMES = 256, 4

Pair = tuple[str, str]
"""A prompt, and the definition to write."""


@dataclass(frozen=True)
class Request:
    """One shard of definitions to generate."""

    path: str
    source: str
    rows: list[int]
    ids: list[str | None]
    prompts: list[str]

    def write(self, texts: Sequence[str]) -> None:
        columns = {"row": self.rows, "id": pa.array(self.ids, pa.string()), "text": texts}
        marks = {"source": [self.source] * len(texts), "generated": [True] * len(texts)}
        with storage.new_file(self.path) as draft:
            pq.write_table(pa.table(columns | marks), draft)


class Direction(NamedTuple):
    given: str | None
    """The source that a generator reads. Without one it reads an entity's names and type."""
    wanted: str

    @property
    def name(self) -> str:
        """What its definitions are called, after `generated:`."""
        return self.wanted if self.given else "names"


def directions(settings: DefineSettings) -> list[Direction]:
    one, other = settings.sources
    return [Direction(one, other), Direction(other, one), *([Direction(None, one)] if settings.from_names else [])]


def _prompts(vocabulary: Vocabulary, given: str | None, rows: list[int]) -> list[str]:
    """A MeSH scope note rarely names its subject, and a Wikipedia lead starts with it: so give the name."""
    chosen = np.array(rows, np.int64)
    if given:
        texts = vocabulary.definitions(given)
        return [f"{name}: {texts[row]}" for name, row in zip(vocabulary.preferred_names(chosen), rows, strict=True)]
    names = pc.list_slice(vocabulary.table["names"].take(chosen), 0, _NAMES).to_pylist()
    return [f"{'; '.join(each)} ({kind})" for each, kind in zip(names, vocabulary.types(chosen), strict=True)]


def split_pairs(vocabulary: Vocabulary, way: Direction, held_out: int) -> tuple[list[Pair], list[Pair]]:
    """Those to train on, and those to test on."""
    targets = vocabulary.definitions(way.wanted)
    if not (rows := sorted(targets.keys() & (vocabulary.definitions(way.given) if way.given else targets))):
        raise InputError(
            f"No entity has both a {way.given!r} and a {way.wanted!r} definition to learn from. The vocabulary's "
            f"sources are: {', '.join(vocabulary.definition_sources()) or 'none'}. Set define.sources, or define=null."
        )
    pairs = list(zip(_prompts(vocabulary, way.given, rows), (targets[row] for row in rows), strict=True))
    random.Random(0).shuffle(pairs)
    tested = min(held_out, len(pairs) // 10)
    return pairs[tested:], pairs[:tested]


def requests(vocabulary: Vocabulary, way: Direction, settings: DefineSettings, folder: str) -> list[Request]:
    """Shards of prompts of similar length, which waste little on padding."""
    if way.given:
        lacking = np.array(sorted(vocabulary.definitions(way.given).keys() - vocabulary.definitions(way.wanted)), int)
    else:
        lacking = np.flatnonzero(np.diff(vocabulary.table["definitions"].chunk(0).offsets) == 0)
    limit = settings.limit if way.given else settings.names_limit or settings.limit
    rows = lacking[np.argsort(-np.diff(vocabulary.name_bounds)[lacking], kind="stable")[:limit]].tolist()
    asked = sorted(zip(rows, _prompts(vocabulary, way.given, rows), strict=True), key=lambda pair: -len(pair[1]))
    return [
        Request(
            f"{folder}/{GENERATED[:-1]}-{way.name}-{first // _SHARD:05}.parquet",
            GENERATED + way.name,
            part := [row for row, _ in asked[first : first + _SHARD]],
            vocabulary.ids(np.array(part)),
            [prompt for _, prompt in asked[first : first + _SHARD]],
        )
        for first in range(0, len(asked), _SHARD)
    ]


def coverage(vocabulary: Vocabulary, rows: Collection[int], sources: tuple[str, str]) -> dict[str, float]:
    """The percentage of these entities that has a definition from each source, from both, and from neither."""
    one, other = (np.isin(list(rows), list(vocabulary.definitions(source))) for source in sources)
    parts = {sources[0]: one, sources[1]: other, "both": one & other, "neither": ~(one | other)}
    return {f"% {name}": round(100 * int(has.sum()) / max(1, len(has)), 1) for name, has in parts.items()}


def read_generated(files: Iterable[Path]) -> dict[str, dict[int, str]]:
    """The definitions by source, then by the entity's row."""
    definitions: dict[str, dict[int, str]] = {}
    for file in sorted(files):
        for record in pq.read_table(file).to_pylist():
            definitions.setdefault(record["source"], {})[record["row"]] = record["text"]
    return definitions
