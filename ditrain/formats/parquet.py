"""Parquet, the format between stages: one row a document."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ditrain import storage
from ditrain.documents import Document, Mention, batched
from ditrain.errors import InputError
from ditrain.formats import jsonl

_SPAN = [("start", pa.int32()), ("end", pa.int32())]
_LABEL = [("text", pa.string()), ("type", pa.string()), ("concept_id", pa.string())]
_REST = [("score", pa.float64()), ("link_score", pa.float64()), ("note", pa.string())]
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("text", pa.string()),
        ("title_length", pa.int32()),
        ("mentions", pa.list_(pa.struct(_SPAN + _LABEL + _REST))),
        ("sentences", pa.list_(pa.struct(_SPAN))),
        ("relations", pa.list_(pa.string())),
    ]
)
_ROW_GROUP_CHARACTERS = 4_000_000


def new_writer(file: Path, metadata: dict[str, str] | None = None) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        file,
        SCHEMA.with_metadata(metadata or {}),
        compression="snappy",
        use_dictionary=[f"mentions.list.element.{name}" for name, _ in _LABEL + _REST],
        write_statistics=["id"],
    )


def to_table(documents: Sequence[Document]) -> pa.Table:
    return pa.table([[getattr(document, name) for document in documents] for name in SCHEMA.names], SCHEMA)


def mention_table(documents: Iterable[Document]) -> pa.Table:
    schema = pa.schema([("id", pa.string()), *_SPAN, *_LABEL, *_REST])
    rows = pa.array(((str(d.id), *mention) for d in documents for mention in d.mentions), pa.struct(schema))
    return pa.Table.from_struct_array(rows)


def write(documents: Iterable[Document], file: Path, metadata: dict[str, str] | None = None) -> None:
    with new_writer(file, metadata) as writer:
        for batch in batched(documents, _ROW_GROUP_CHARACTERS):
            writer.write_table(to_table(batch))


def read_ids(path: str) -> list[str]:
    return list(pq.read_table(storage.open_input(path), columns=["id"])["id"].to_pylist())


def read_spread(path: str, count: int, stride: int) -> Iterator[Document]:
    """Evenly spaced rows of a file that ditrain wrote, from one row group in each `stride`."""
    file = pq.ParquetFile(storage.open_input(path))
    groups = range(0, file.num_row_groups if count else 0, stride)
    size = sum(file.metadata.row_group(group).num_rows for group in groups)
    rows, first = np.unique(np.arange(count) * size // max(count, 1)), 0
    for batch in file.iter_batches(1000, groups):
        inside = rows[(rows >= first) & (rows < first + len(batch))]
        yield from map(_document, batch.take(inside - first).to_pylist())
        first += len(batch)


def read(path: str) -> Iterator[Document]:
    try:
        with pq.ParquetFile(storage.open_input(path)) as file:
            names = file.schema_arrow.names
            if missing := [name for name in ("id", "text") if name not in names]:
                raise InputError(f"{path} has no column {missing[0]!r}, only {names}. Add or rename one.")
            rows = (row for batch in file.iter_batches(1000) for row in batch.to_pylist())
            if file.schema_arrow.equals(SCHEMA):
                yield from map(_document, rows)
            else:
                yield from (jsonl.checked_document(row, f"{path}, row {n}") for n, row in enumerate(rows, 1))
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}). Write or copy it again.") from None


def _document(row: dict[str, Any]) -> Document:
    row["mentions"] = [Mention(**mention) for mention in row["mentions"]]
    row["sentences"] = [(span["start"], span["end"]) for span in row["sentences"]]
    return Document(**row)
