"""Gives each mention of a document its concept."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

from ditrain.arrays import Floats
from ditrain.documents import Document, Mention
from ditrain.linking.candidates import Candidate
from ditrain.linking.combiner import Combiner
from ditrain.linking.composites import composite_parts
from ditrain.linking.hits import NIL
from ditrain.linking.queries import Queries
from ditrain.linking.scoring import Scorer

Link = tuple[str | None, float]
_REMEMBERED = 200_000


class Linker:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.scorer, self.combiner = Scorer.load(folder), Combiner.load(folder / "combiner")
        self.encoder = None
        self._by_key: dict[str, Link] = {}
        if self.scorer.context:
            from ditrain.embeddings.encoder import Encoder  # transformers takes seconds to import

            self.encoder = Encoder(folder / "encoder").to(device)
            for part in filter(None, [self.scorer.context, self.scorer.prior]):
                part.to(device)

    def __call__(self, documents: Sequence[Document], *, trust_given: bool = False) -> list[Document]:
        """Copies of documents that have their sentences. With `trust_given`, NIL never replaces a concept."""
        queries, repeats = self._queries(documents)
        links = map((self._links if self.scorer.memory else self._links_by_key)(queries).__getitem__, repeats)

        def linked(mention: Mention) -> Mention:
            concept_id, score = next(links)
            if trust_given and mention.concept_id and not concept_id:
                return mention
            return Mention(*mention[:4], concept_id, mention.score, score, mention.note)

        return [replace(document, mentions=list(map(linked, document.mentions))) for document in documents]

    def candidates(self, documents: Sequence[Document], count: int) -> list[list[Candidate]]:
        """For each mention, the likeliest first."""
        (queries, repeats), found = self._queries(documents), []
        for scores in self.scorer.parts(queries):
            table = scores.candidates, scores.of_columns(self.combiner.columns), self.combiner.chances(scores)
            for rows, values, chances in zip(*table, strict=True):
                places = [place for place in np.argsort(-chances, kind="stable") if rows[place] != NIL][:count]
                found.append([self._candidate(rows[place], chances[place], values[place]) for place in places])
        return [found[row] for row in repeats]

    def _queries(self, documents: Sequence[Document]) -> tuple[Queries, list[int]]:
        queries, repeats = Queries.of_documents(documents, self.encoder, self.scorer).distinct(self.scorer)
        return queries, repeats.tolist()

    def _candidate(self, row: int, chance: float, values: Floats) -> Candidate:
        [entity] = self.scorer.vocabulary.table.slice(row, 1).to_pylist()
        components = dict(zip(self.combiner.columns, values.astype(float).round(4).tolist(), strict=True))
        return Candidate(
            entity["id"], entity["names"][0], round(float(chance), 4), components, dict(entity["definitions"])
        )

    def _links_by_key(self, queries: Queries) -> list[Link]:
        """A linker that never saw gold reads only the key, and most keys of a corpus have come before."""
        known = self._by_key = self._by_key if len(self._by_key) < _REMEMBERED else {}
        new = queries[np.array([key not in known for key in queries.keys], bool)]
        known.update(zip(new.keys, self._links(new), strict=True))
        return [known[key] for key in queries.keys]

    def _links(self, queries: Queries) -> list[Link]:
        links = self._choices(queries)
        if self.scorer.reading.whole_document:
            parts, rows = composite_parts(queries, self.scorer.lists)
            for row, group in groupby(zip(rows, self._choices(parts), strict=True), lambda pair: pair[0]):
                ids, scores = zip(*(link for _, link in group), strict=True)
                if all(ids) and (links[row][0] in ids or not self._remembers(queries.keys[row])):
                    links[row] = "|".join(dict.fromkeys(ids)), min(scores)
        return links

    def _remembers(self, key: str) -> bool:
        return bool(self.scorer.memory and len(self.scorer.memory.wordings.listed([key])))

    def _choices(self, queries: Queries) -> list[Link]:
        links: list[Link] = []
        for rows, scores in map(self.combiner.choose, self.scorer.parts(queries)):
            ids = np.where(rows == NIL, None, np.array(self.scorer.vocabulary.ids(rows.clip(0)), object))  # type: ignore[call-overload]
            links += zip(ids.tolist(), scores.astype(float).round(4).tolist(), strict=True)
        return links
