"""Gathers each mention's candidates from every source, and scores them in columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ditrain.arrays import Floats, Ints, Mask, places_in
from ditrain.artifacts import read_config, write_config
from ditrain.linking.context import ContextScorer
from ditrain.linking.definitions import DefinitionVectors
from ditrain.linking.endings import Endings
from ditrain.linking.index import Hits, NameIndex, pair_numbers
from ditrain.linking.memory import Memory
from ditrain.linking.prior import DefinitionPrior
from ditrain.linking.queries import Queries
from ditrain.vocabulary.store import Vocabulary

NIL = -1
_AT_ONCE = 1024


@dataclass(frozen=True)
class Scores:
    candidates: Ints
    """(mention, candidate): a row of the vocabulary, or NIL where a mention has fewer than the rest."""
    columns: list[str]
    values: Floats
    """(mention, candidate, column)."""

    def __getitem__(self, rows: Ints | slice) -> "Scores":
        return Scores(self.candidates[rows], self.columns, self.values[rows])

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> "Scores":
        candidates, values = zip(*((part.candidates, part.values) for part in parts), strict=True)
        return cls(np.concatenate(candidates), parts[0].columns, np.concatenate(values))


@dataclass(frozen=True)
class Scorer:
    vocabulary: Vocabulary
    names: NameIndex
    size: int
    """Candidates for each mention."""
    memory: Memory | None = None
    context: ContextScorer | None = None
    definitions: DefinitionVectors | None = None
    prior: DefinitionPrior | None = None
    """The paper's ScoreDef, in place of that of `context`."""
    abbreviations: bool = True
    endings: Endings | None = None
    aliases: bool = False

    def lists(self, keys: list[str]) -> Mask:
        """Whether each is the key of a name in the vocabulary, or of a variant of one."""
        return np.isin(np.arange(len(keys)), self.names.spelt(keys, self.endings or Endings({}))[0] >> 32)

    def __call__(self, queries: Queries, hide: Callable[[Hits, int], Hits] = lambda hits, _: hits) -> Scores:
        """`hide` takes a part's hits in the vocabulary, and the number of its first query."""
        parts = []
        for first in range(0, len(queries), _AT_ONCE):
            part = queries[first : first + _AT_ONCE]
            hits = hide(self.names.search(part.keys.tolist(), 2 * self.size, self.endings), first)
            parts.append(self._score(part, hits.best_for_each_concept()))
        return Scores.joined(parts)

    @torch.no_grad()
    def _score(self, queries: Queries, named: Hits) -> Scores:
        # Remembered and predicted concepts have a few places each. Names fill the rest.
        proposals = []
        if self.memory:
            recalled = self.memory.wordings.search(queries.keys.tolist(), self.size // 2).best_for_each_concept()
            proposals.append(_top(recalled, len(queries), self.size // 4))
        if self.context:
            chances = self.context.classify(queries.vectors).softmax(1).cpu().numpy()
            classes = self.context.concepts.cpu().numpy()
            proposals.append(classes[torch.from_numpy(chances).topk(min(self.size // 4, len(classes))).indices.numpy()])
        candidates = _distinct(np.hstack([*proposals, _top(named, len(queries), self.size)]), self.size)

        columns = _hit_columns("", named, candidates)
        if self.endings:
            columns |= _columns_of(named, candidates, "ending")
        columns["brevity"] = np.array([[1 / max(1, len(key))] for key in queries.keys], np.float32)
        if self.memory:
            columns |= _hit_columns("remembered ", recalled, candidates) | self.memory.columns(queries, candidates)
            columns |= self._vocabulary_columns(queries, candidates.clip(0), self.memory.types)
        if self.context and self.definitions:
            places, known = places_in(classes, candidates)
            columns["classifier"] = np.take_along_axis(chances, places, 1) * known
            columns["log classifier"] = np.log(columns["classifier"] + 1e-6) / 5
            defined = (self.definitions.slots[candidates] > 0).astype(np.float32)
            if self.prior:
                fits = self.prior(queries.vectors, candidates)
            else:
                fits = self.context.define(queries.vectors, candidates, self.definitions)
            columns["definition"] = fits.sigmoid().cpu().numpy() * defined.any(2)
            columns |= {f"has {source}": defined[..., n] for n, source in enumerate(self.definitions.sources)}
        values = np.stack(np.broadcast_arrays(*columns.values()), 2) * (candidates != NIL)[..., None]
        return Scores(candidates, list(columns), values.astype(np.float32))

    def _vocabulary_columns(self, queries: Queries, candidates: Ints, known_types: list[str]) -> dict[str, Floats]:
        bounds = self.vocabulary.name_bounds
        rows, places = np.unique(candidates, return_inverse=True)
        types = np.array(self.vocabulary.types(rows), object)
        comparable = np.isin(types, known_types)[places] & np.isin(queries.types, known_types)[:, None]
        return {
            "names": np.log1p(bounds[candidates + 1] - bounds[candidates], dtype=np.float32),
            "type": (np.where(types[places] == queries.types[:, None], 1, -1) * comparable).astype(np.float32),
        }

    def save(self, folder: Path) -> None:
        parts = {
            "memory": self.memory,
            "context": self.context,
            "definitions": self.definitions,
            "prior": self.prior,
            "endings": self.endings,
        }
        present = [name for name, part in parts.items() if part]
        write_config(
            folder, "scorer", size=self.size, parts=present, abbreviations=self.abbreviations, aliases=self.aliases
        )
        for name, part in {"vocabulary": self.vocabulary, "names": self.names, **parts}.items():
            if part:
                part.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        config = read_config(folder, "scorer")
        return cls(
            Vocabulary.load(folder / "vocabulary"),
            NameIndex.load(folder / "names"),
            config["size"],
            Memory.load(folder / "memory") if "memory" in config["parts"] else None,
            ContextScorer.load(folder / "context") if "context" in config["parts"] else None,
            DefinitionVectors.load(folder / "definitions") if "definitions" in config["parts"] else None,
            DefinitionPrior.load(folder / "prior") if "prior" in config["parts"] else None,
            config.get("abbreviations", True),
            Endings.load(folder / "endings") if "endings" in config["parts"] else None,
            config.get("aliases", False),
        )


def _top(hits: Hits, queries: int, size: int) -> Ints:
    table, ranks = np.full((queries, size), NIL), hits.ranks()
    table[hits.queries[ranks < size], ranks[ranks < size]] = hits.concepts[ranks < size]
    return table


def _distinct(proposals: Ints, size: int) -> Ints:
    """Each row's first `size` different concepts."""
    repeated = np.triu(proposals[:, :, None] == proposals[:, None, :], 1).any(1)
    proposals = np.where(repeated, NIL, proposals)
    return np.take_along_axis(proposals, np.argsort(proposals == NIL, 1, kind="stable"), 1)[:, :size]


def _hit_columns(prefix: str, hits: Hits, candidates: Ints) -> dict[str, Floats]:
    columns = _columns_of(hits, candidates, "string", "tfidf", "exact", "weight")
    columns["lead"] = columns["tfidf"] - columns["tfidf"].max(1, keepdims=True)
    return {prefix + name: column for name, column in columns.items()}


def _columns_of(hits: Hits, candidates: Ints, *names: str) -> dict[str, Floats]:
    """Zero for a candidate that this index did not find."""
    pairs = np.append(pair_numbers(hits.queries, hits.concepts), np.iinfo(np.int64).max)
    order = np.argsort(pairs)
    places, found = places_in(pairs[order], pair_numbers(np.arange(len(candidates))[:, None], candidates))
    return {name: np.append(getattr(hits, name), 0).astype(np.float32)[order[places]] * found for name in names}
