"""Labelled sentences on disk, in memory-mapped shards, so that training takes no more memory for more text."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from ditrain.arrays import Ints, Mask, ranges
from ditrain.artifacts import map_table, read_config, write_config, write_table
from ditrain.documents import Document, batched, without_overlaps
from ditrain.errors import InputError
from ditrain.matching.matcher import Matcher
from ditrain.tagging.labels import OUTSIDE, UNKNOWN, UNSURE, encode
from ditrain.text.sentences import Sentences


@dataclass(frozen=True)
class ExampleShard:
    """One row a sentence: its `document`, `text`, token `labels`, and whether it is `kept` for training."""

    table: pa.Table

    @property
    def bounds(self) -> Ints:
        return np.asarray(self.table["labels"].chunk(0).offsets)

    @property
    def labels(self) -> Ints:
        return np.asarray(self.table["labels"].chunk(0).values)

    @property
    def kept(self) -> Mask:
        return np.asarray(self.table["kept"])

    @cached_property
    def text_key(self) -> str:
        """Names the shard's features, so that they outlive a change to its labels."""
        return hashlib.sha256("\0".join(self.table["text"].to_pylist()).encode()).hexdigest()[:16]

    def folds(self, count: int) -> Ints:
        """By document, so that no fold is predicted by a tagger that read the sentence next door."""
        return np.array([zlib.crc32(name.encode()) % count for name in self.table["document"].to_pylist()])

    def sentences(self, rows: Ints | None = None) -> Sentences:
        texts = self.table["text"]
        return Sentences.of((texts if rows is None else texts.take(rows)).to_pylist())

    def revised(self, labels: Ints, kept: Mask) -> "ExampleShard":
        return _shard(self.table["document"], self.table["text"], self.bounds, labels, kept)


def _shard(documents: object, texts: object, bounds: Ints, labels: Ints, kept: Mask) -> ExampleShard:
    lists = pa.ListArray.from_arrays(pa.array(bounds, pa.int32()), pa.array(labels, pa.int16()))
    return ExampleShard(pa.table({"document": documents, "text": texts, "labels": lists, "kept": kept}))


@dataclass(frozen=True)
class Examples:
    types: list[str]
    shards: list[ExampleShard]

    @classmethod
    def load(cls, folder: Path) -> "Examples":
        config = read_config(folder, "examples")
        return cls(config["types"], [ExampleShard(map_table(folder / f"{n}.arrow")) for n in range(config["shards"])])


@dataclass(frozen=True)
class TrainingSet:
    """Three folders, which is all that a worker needs to be told."""

    examples: str
    embeddings: str
    cache: str | None


def cache_file(cache: str, shard: ExampleShard) -> str:
    return f"{cache}/{shard.text_key}.npy"


def write_shards(shards: Iterable[ExampleShard], types: list[str], folder: Path) -> dict[str, int]:
    """`types` is read last, so it may grow while the shards are made."""
    counts = {"sentences": 0, "tokens": 0, "shards": 0}
    for shard in shards:
        write_table(folder / f"{counts['shards']}.arrow", shard.table)
        counts["sentences"] += int(shard.kept.sum())
        counts["tokens"] += len(shard.labels)
        counts["shards"] += 1
    write_config(folder, "examples", types=types, shards=counts["shards"])
    return counts


def write_examples(
    sources: Iterable[Iterable[Document]], folder: Path, unsure: Matcher | None = None
) -> dict[str, int]:
    """No shard mixes two sources, so a change to one leaves the other's features valid."""
    types: list[str] = []
    batches = (batch for source in sources for batch in batched(filter(_has_tokens, source)))
    if unsure:
        batches = (_with_unsure(batch, unsure) for batch in batches)
    counts = write_shards((_labelled(batch, types) for batch in batches), types, folder)
    if not types:
        raise InputError(
            "The training text has no mentions to learn from. Check that the vocabulary's names occur in it."
        )
    return counts


def _with_unsure(documents: list[Document], unsure: Matcher) -> list[Document]:
    """A phrase gives way to a mention, unless it starts earlier or is longer."""
    return [
        replace(d, mentions=d.mentions + more.mentions) for d, more in zip(documents, unsure(documents), strict=True)
    ]


def _has_tokens(document: Document) -> bool:
    return any(map(str.isalnum, document.text))


def _labelled(documents: Sequence[Document], types: list[str]) -> ExampleShard:
    documents = [replace(document, mentions=without_overlaps(document.mentions)) for document in documents]
    names = [mention.type for document in documents for mention in document.mentions]
    types += sorted(set(names) - {*types, UNSURE})
    kinds = np.array([-1 if name == UNSURE else types.index(name) for name in names], np.int64)
    sentences = Sentences.split(documents)
    tokens, bounds = sentences.tokens, sentences.bounds
    first, last = tokens.covering(*tokens.positions(documents))
    # No labels can say a mention that crosses a sentence's end, or that shares a token with the one before.
    one_sentence = np.searchsorted(bounds, first, "right") == np.searchsorted(bounds, last)
    fits = (kinds >= 0) & one_sentence & (first < last) & (first >= np.append(0, last[:-1]))
    labels = encode(len(tokens), first[fits], last[fits], kinds[fits])
    spoilt = ranges(first[~fits], np.maximum(first, last)[~fits])
    labels[spoilt[labels[spoilt] == OUTSIDE]] = UNKNOWN
    ids = [documents[row].id for row in tokens.text_of(sentences.starts)]
    return _shard(ids, sentences.texts(), bounds, labels, np.ones(len(ids), bool))
