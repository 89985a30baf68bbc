"""Gathers each mention's candidates from every source, and scores them in columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ditrain.arrays import Ints, Mask
from ditrain.artifacts import read_config, write_config
from ditrain.linking.agreement import Agreement
from ditrain.linking.context import ContextScorer
from ditrain.linking.definitions import DefinitionVectors
from ditrain.linking.endings import Endings
from ditrain.linking.hits import NIL, Hits, unpaired
from ditrain.linking.memory import Memory
from ditrain.linking.name_encoder import NameEncoder
from ditrain.linking.names import Names
from ditrain.linking.prior import DefinitionPrior
from ditrain.linking.queries import Queries
from ditrain.linking.scores import Columns, Scores
from ditrain.linking.usage import Usage
from ditrain.vocabulary.store import Vocabulary

_AT_ONCE = 1024
Hide = Callable[[Hits, int], Hits]
"""Takes a part's hits in the vocabulary, and the number of its first query."""


class Reading(NamedTuple):
    """What of its document is read with a mention. The defaults are those of the first models."""

    abbreviations: bool = True
    aliases: bool = False
    whole_document: bool = False
    """All mentions of one name share their contexts, and a list of names is linked name by name."""


@dataclass(frozen=True)
class Scorer:
    vocabulary: Vocabulary
    names: Names
    size: int
    """Candidates for each mention."""
    reading: Reading
    usage: Usage | None = None
    memory: Memory | None = None
    context: ContextScorer | None = None
    definitions: DefinitionVectors | None = None
    prior: DefinitionPrior | None = None
    """The paper's ScoreDef, in place of that of `context`."""

    def lists(self, keys: list[str], *, exactly: bool = False) -> Mask:
        """Whether each is the key of a name in the vocabulary, or of a variant of one."""
        pairs = self.names.index.spelt(keys, None)[0] if exactly else self.names.listed(keys)
        return np.isin(np.arange(len(keys)), unpaired(pairs)[0])

    def __call__(self, queries: Queries, hide: Hide | None = None) -> Scores:
        return Scores.joined(list(self.parts(queries, hide)))

    def parts(self, queries: Queries, hide: Hide | None = None) -> Iterator[Scores]:
        agreement = (
            Agreement.within(queries, self.names, self.memory.wordings) if self.memory and len(queries) else None
        )
        for first in range(0, len(queries), _AT_ONCE):
            part = queries[first : first + _AT_ONCE]
            hits = self.names.search(part.keys.tolist(), 2 * self.size)
            candidates, columns = self._score(part, hide(hits, first) if hide else hits, agreement)
            if agreement:
                columns["agreement"] = agreement.column(first, part.documents, candidates)
            yield Scores.of(candidates, columns)

    @torch.no_grad()
    def _score(self, queries: Queries, named: Hits, agreement: Agreement | None) -> tuple[Ints, Columns]:
        keys, few = queries.keys.tolist(), self.size // 4
        sources = {"": (self.names, *self.names.ranked(named))}
        if self.memory:
            recalled = self.memory.wordings.search(keys, self.size // 2)
            sources = {"remembered ": (self.memory.wordings, *self.names.ranked(recalled)), **sources}
        guesses = self.context.guess(queries.vectors) if self.context else None
        # Each source has a few places. The vocabulary's closest spellings fill the rest.
        proposals = [sources["remembered "][1].top(len(keys), few)] if self.memory else []
        proposals += guesses.top(few) if guesses else []
        if self.names.meanings:
            proposals += [sources[""][1].top(len(keys), few), *(s[2].top(len(keys), few) for s in sources.values())]
        candidates = _distinct(np.hstack([*proposals, sources[""][1].top(len(keys), self.size)]), self.size)

        columns = {"brevity": np.array([[1 / max(1, len(key))] for key in keys], np.float32)}
        for prefix, (names, by_spelling, by_meaning) in sources.items():
            own = names.columns(keys, by_spelling, by_meaning, candidates)
            columns |= {prefix + name: column for name, column in own.items()}
            if agreement:
                hits, laid_out = by_spelling.among(candidates)
                shares = agreement.in_document(queries.documents[hits.queries], names.index.keys.take(hits.names))
                columns[prefix + "in document"] = laid_out(shares)
        if self.usage:
            columns["in the corpus"] = self.usage.column(candidates)
        if self.memory:
            columns |= self.memory.columns(queries, candidates, self.vocabulary, guesses)
        if guesses:
            columns |= guesses.columns(candidates) | self._definition_columns(queries, candidates)
        return candidates, columns

    def _definition_columns(self, queries: Queries, candidates: Ints) -> Columns:
        if not (self.context and self.definitions):
            return {}
        defined = (self.definitions.slots[candidates] > 0).astype(np.float32)
        if self.prior:
            fits = self.prior(queries.vectors, candidates)
        else:
            fits = self.context.define(queries.vectors, candidates, self.definitions)
        columns = {f"has {source}": defined[..., n] for n, source in enumerate(self.definitions.sources)}
        return columns | {"definition": fits.sigmoid().cpu().numpy() * defined.any(2)}

    def save(self, folder: Path) -> None:
        parts = {
            "usage": self.usage,
            "memory": self.memory,
            "context": self.context,
            "definitions": self.definitions,
            "prior": self.prior,
            "endings": self.names.endings,
            "name-encoder": self.names.encoder,
        }
        present = [name for name, part in parts.items() if part]
        write_config(folder, "scorer", size=self.size, parts=present, **self.reading._asdict())
        for name, part in {"vocabulary": self.vocabulary, "names": self.names, **parts}.items():
            if part:
                part.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        config = read_config(folder, "scorer")
        size, parts = config.pop("size"), config.pop("parts")
        endings = Endings.load(folder / "endings") if "endings" in parts else None
        encoder = NameEncoder.load(folder / "name-encoder") if "name-encoder" in parts else None
        return cls(
            Vocabulary.load(folder / "vocabulary"),
            Names.load(folder / "names", endings, encoder),
            size,
            Reading(**config),
            Usage.load(folder / "usage") if "usage" in parts else None,
            Memory.load(folder / "memory", encoder) if "memory" in parts else None,
            ContextScorer.load(folder / "context") if "context" in parts else None,
            DefinitionVectors.load(folder / "definitions") if "definitions" in parts else None,
            DefinitionPrior.load(folder / "prior") if "prior" in parts else None,
        )


def _distinct(proposals: Ints, size: int) -> Ints:
    """Each row's first `size` different concepts."""
    order = np.argsort(proposals, 1, kind="stable")
    ordered = np.take_along_axis(proposals, order, 1)
    np.put_along_axis(proposals, order, np.where(np.diff(ordered, prepend=NIL) == 0, NIL, ordered), 1)
    return np.take_along_axis(proposals, np.argsort(proposals == NIL, 1, kind="stable"), 1)[:, :size]
