"""What a generator learns from, what it is asked for, and how its answers are stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ditrain import storage
from ditrain.errors import InputError
from ditrain.vocabulary.store import Vocabulary

GENERATED = "generated:"
"""Starts the source of every generated definition, so that none can pass for one that people wrote."""
_SHARD = 256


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


def _prompts(vocabulary: Vocabulary, definitions: dict[int, str], rows: list[int]) -> list[str]:
    """A MeSH scope note rarely names its subject, and a Wikipedia lead starts with it: so give the name."""
    names = vocabulary.preferred_names(np.array(rows, np.int64))
    return [f"{name}: {definitions[row]}" for name, row in zip(names, rows, strict=True)]


def training_pairs(vocabulary: Vocabulary, given: str, wanted: str) -> list[tuple[str, str]]:
    sources, targets = vocabulary.definitions(given), vocabulary.definitions(wanted)
    if not (rows := sorted(sources.keys() & targets.keys())):
        raise InputError(
            f"No entity has both a {given!r} and a {wanted!r} definition to learn from. The vocabulary's sources "
            f"are: {', '.join(vocabulary.definition_sources()) or 'none'}. Set define.sources, or define=null."
        )
    return list(zip(_prompts(vocabulary, sources, rows), (targets[row] for row in rows), strict=True))


def requests(vocabulary: Vocabulary, given: str, wanted: str, limit: int | None, folder: str) -> list[Request]:
    """Shards of prompts of similar length, which waste little on padding."""
    sources, names = vocabulary.definitions(given), np.diff(vocabulary.name_bounds)
    lacking = sorted(sources.keys() - vocabulary.definitions(wanted).keys(), key=lambda row: (-names[row], row))
    rows = sorted(lacking[:limit], key=lambda row: -len(sources[row]))
    return [
        Request(
            f"{folder}/{GENERATED[:-1]}-{wanted}-{first // _SHARD:05}.parquet",
            GENERATED + wanted,
            part := rows[first : first + _SHARD],
            vocabulary.ids(np.array(part)),
            _prompts(vocabulary, sources, part),
        )
        for first in range(0, len(rows), _SHARD)
    ]


def read_generated(files: Iterable[Path]) -> dict[str, dict[int, str]]:
    """The definitions by source, then by the entity's row."""
    definitions: dict[str, dict[int, str]] = {}
    for file in sorted(files):
        for record in pq.read_table(file).to_pylist():
            definitions.setdefault(record["source"], {})[record["row"]] = record["text"]
    return definitions
