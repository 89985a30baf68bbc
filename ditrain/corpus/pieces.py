"""One large file as many small ones, so that every worker has a share of it and a rerun loses little."""

from itertools import chain, count, islice

import pyarrow.parquet as pq

from ditrain import storage
from ditrain.corpus.shards import Shard
from ditrain.documents import BATCH_CHARACTERS, batched
from ditrain.formats import parquet
from ditrain.formats.writing import write_file

PIECES = "_pieces"
_BATCHES = 4  # whole ones, so that the model meets the batches that it would in the uncut file
PIECE_CHARACTERS = _BATCHES * BATCH_CHARACTERS


def cut(shard: Shard) -> None:
    if (pieces := pieces_of(shard)) and all(storage.each(storage.exists, [piece.source for piece in pieces])):
        return
    batches = batched(shard.read_source())
    for number in count():
        if not (documents := list(chain.from_iterable(islice(batches, _BATCHES)))) and number:
            break
        write_file(documents, f"{_folder(shard)}/{number}.parquet", "parquet")
    storage.write_json(f"{_folder(shard)}/count.json", number)


def pieces_of(shard: Shard) -> list[Shard]:
    """None until the whole file is cut."""
    folder = _folder(shard)
    total = storage.read_json(f"{folder}/count.json") if storage.exists(f"{folder}/count.json") else 0
    return [Shard(f"{folder}/{n}.parquet", f"{folder}/done", f"{n}.parquet", shard.key) for n in range(total)]


def join(shard: Shard) -> None:
    with storage.new_file(shard.path) as draft, parquet.new_writer(draft, {"key": shard.key}) as writer:
        for piece in pieces_of(shard):
            writer.write_table(pq.read_table(storage.open_input(piece.path)).cast(parquet.SCHEMA))


def _folder(shard: Shard) -> str:
    return f"{shard.folder}/{PIECES}/{storage.digest(shard.name, shard.key)}"
