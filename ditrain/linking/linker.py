"""Gives each mention of a document its concept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ditrain.arrays import Floats
from ditrain.documents import Document, Mention
from ditrain.linking.candidates import Candidate
from ditrain.linking.combiner import Combiner
from ditrain.linking.queries import Queries
from ditrain.linking.scoring import NIL, Scorer

_AT_ONCE = 8192


class Linker:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.scorer, self.combiner = Scorer.load(folder), Combiner.load(folder / "combiner")
        self.encoder = None
        if self.scorer.context:
            from ditrain.embeddings.encoder import Encoder  # transformers takes seconds to import

            self.encoder = Encoder(folder / "encoder").to(device)
            for part in filter(None, [self.scorer.context, self.scorer.prior]):
                part.to(device)

    def __call__(self, documents: Sequence[Document], *, trust_given: bool = False) -> list[Document]:
        """Copies of the documents with the linker's concepts. With `trust_given`, NIL never replaces a concept."""
        links = self._links(self._queries(documents))

        def linked(mention: Mention) -> Mention:
            concept_id, score = next(links)
            if trust_given and mention.concept_id and not concept_id:
                return mention
            return mention._replace(concept_id=concept_id, link_score=round(score, 4))

        return [replace(document, mentions=list(map(linked, document.mentions))) for document in documents]

    def candidates(self, document: Document, count: int) -> list[list[Candidate]]:
        """For each mention, the likeliest first."""
        queries, found = self._queries([document]), []
        for first in range(0, len(queries), _AT_ONCE):
            scores = self.scorer(queries[first : first + _AT_ONCE])
            for rows, values, chances in zip(
                scores.candidates, scores.values, self.combiner.chances(scores), strict=True
            ):
                places = [place for place in np.argsort(-chances, kind="stable") if rows[place] != NIL][:count]
                found.append([self._candidate(rows[place], chances[place], values[place]) for place in places])
        return found

    def _queries(self, documents: Sequence[Document]) -> Queries:
        return Queries.of_documents(documents, self.encoder, self.scorer)

    def _candidate(self, row: int, chance: float, values: Floats) -> Candidate:
        [entity] = self.scorer.vocabulary.table.slice(row, 1).to_pylist()
        components = dict(zip(self.combiner.columns, values.astype(float).round(4).tolist(), strict=True))
        return Candidate(
            entity["id"], entity["names"][0], round(float(chance), 4), components, dict(entity["definitions"])
        )

    def _links(self, queries: Queries) -> Iterator[tuple[str | None, float]]:
        if not len(queries):
            return iter(())
        distinct, repeats = queries.distinct()
        parts = (distinct[first : first + _AT_ONCE] for first in range(0, len(distinct), _AT_ONCE))
        chosen = [self.combiner.choose(self.scorer(part)) for part in parts]
        rows, scores = (np.concatenate(column)[repeats] for column in zip(*chosen, strict=True))
        ids = self.scorer.vocabulary.ids(rows.clip(0))
        return zip(
            (None if row == NIL else id for row, id in zip(rows, ids, strict=True)), scores.tolist(), strict=True
        )
