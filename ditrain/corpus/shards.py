"""Shards that can be written in any order, by any number of workers, and killed at any point.

A shard's footer says what it was made from and which superseded rows it has lost, so one atomic
rename changes both the rows and the record of them.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.parquet as pq
from pyarrow import ArrowInvalid

from ditrain import storage
from ditrain.arrays import Ints, Mask
from ditrain.corpus.revisions import live_rows
from ditrain.documents import Document, batched
from ditrain.errors import InputError
from ditrain.formats import parquet
from ditrain.formats.medline import Ledger
from ditrain.formats.reading import fingerprint, read_file
from ditrain.formats.streams import plain_name

Annotator = Callable[[Sequence[Document]], list[Document]]
_UNUSED = "_unused"


@dataclass(frozen=True)
class Shard:
    source: str
    folder: str
    name: str
    key: str

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"

    def is_written(self) -> bool:
        return _footer(self.path).get(b"key") == self.key.encode()

    def write(self, annotate: Annotator) -> None:
        documents = (done for batch in batched(self.read_source()) for done in annotate(batch))
        with storage.new_file(self.path) as draft:
            parquet.write(documents, draft, {"key": self.key})

    def read_source(self) -> Iterator[Document]:
        """Stores the source's ledger on coming to its end."""
        ledger = Ledger()
        yield from read_file(self.source, ledger)
        if ledger.pmids or ledger.deleted:
            with storage.new_file(self._ledger_path) as draft, draft.open("wb") as file:
                np.savez(file, pmids=ledger.pmids, versions=ledger.versions, deleted=ledger.deleted)

    def ledger(self) -> Ledger:
        """Empty unless the source is Medline XML."""
        if not storage.exists(self._ledger_path):
            return Ledger()
        columns = np.load(io.BytesIO(storage.read_bytes(self._ledger_path)))
        return Ledger(**{name: column.tolist() for name, column in columns.items()})

    def dropped(self) -> Ints:
        """The rows of the source that it has lost."""
        return np.array(json.loads(_footer(self.path).get(b"dropped", b"[]")), np.int64)

    def __len__(self) -> int:
        return int(pq.read_metadata(storage.open_input(self.path)).num_rows)

    @property
    def _ledger_path(self) -> str:
        return f"{self.folder}/_ledgers/{self.key}.npz"


@dataclass(frozen=True)
class Revision:
    shard: Shard
    live: Mask
    """For each row of the source."""

    def apply(self) -> None:
        path, kept = self.shard.path, np.delete(self.live, self.shard.dropped())
        table = pq.read_table(storage.open_input(path)).filter(kept)
        footer = {"key": self.shard.key, "dropped": json.dumps(np.flatnonzero(~self.live).tolist())}
        with storage.new_file(path) as draft, parquet.new_writer(draft, footer) as writer:
            writer.write_table(table.cast(parquet.SCHEMA), row_group_size=5000)


def plan_shards(files: Sequence[str], folder: str, annotator_key: str) -> list[Shard]:
    """A shard is named after its source, so adding a file leaves the others as they are."""
    stems = [re.sub(r"[^\w.-]", "-", plain_name(file)).rsplit(".", 1)[0].lstrip("._") for file in files]
    uses = Counter(stem.lower() for stem in stems)
    shards = []
    for file, stem, state in zip(files, stems, storage.each(fingerprint, files), strict=True):
        name = stem if stem and uses[stem.lower()] == 1 else f"{stem}-{storage.digest(file)[:8]}"
        key = storage.digest(annotator_key, plain_name(file), state)
        shards.append(Shard(file, folder, f"{name}.parquet", key))
    return shards


def unwritten(shards: Sequence[Shard]) -> list[Shard]:
    return [shard for shard, done in zip(shards, storage.each(Shard.is_written, shards), strict=True) if not done]


def revisions(shards: Sequence[Shard]) -> tuple[list[Revision], list[Shard]]:
    """What would leave one row for each live PMID; and the shards that lack a live row.

    That happens when the update file that superseded it is no longer an input.
    """
    newest_first, due, lacking = shards[::-1], [], []
    masks = live_rows(shard.ledger() for shard in newest_first)
    for shard, live, dropped in zip(newest_first, masks, storage.each(Shard.dropped, newest_first), strict=True):
        if live[dropped].any():
            lacking.append(shard)
        live[dropped] = False
        if len(dropped) < np.count_nonzero(~live):
            due.append(Revision(shard, live))
    return due, lacking


def other_shards(folder: str, shards: Sequence[Shard]) -> list[str]:
    """The names of shards whose files are no longer inputs. Nothing that someone else put there is one."""
    names = sorted(set(storage.children(folder)) - {shard.name for shard in shards})
    return [name for name in names if name.endswith(".parquet") and b"key" in _footer(f"{folder}/{name}")]


def check_replaceable(shards: Sequence[Shard]) -> None:
    """A damaged shard is written again, but a sound file without a key is someone's own."""
    for shard, footer in zip(shards, storage.each(_footer, [shard.path for shard in shards]), strict=True):
        if footer and b"key" not in footer:
            raise InputError(f"{shard.path} is in the way, and ditrain did not write it. Move or delete it.")


def set_others_aside(folder: str, shards: Sequence[Shard]) -> None:
    """Moves those shards out of the dataset, and back when their files are inputs again."""
    for name in other_shards(folder, shards):
        storage.move(f"{folder}/{name}", f"{folder}/{_UNUSED}/{name}")
    for name in set(storage.children(f"{folder}/{_UNUSED}")) & {shard.name for shard in shards}:
        storage.move(f"{folder}/{_UNUSED}/{name}", f"{folder}/{name}")


def _footer(path: str) -> dict[bytes, bytes]:
    """Empty only if the file is missing or damaged."""
    try:
        return pq.read_metadata(storage.open_input(path)).metadata or {b"": b""}
    except (FileNotFoundError, ArrowInvalid):
        return {}


def read_shards(shards: Iterable[Shard]) -> Iterator[Document]:
    for shard in shards:
        yield from parquet.read(shard.path)
