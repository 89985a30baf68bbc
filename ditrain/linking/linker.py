"""Gives each mention of a document its concept."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from ditrain.documents import Document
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
            self.scorer.context.to(device)

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        """Copies of the documents whose mentions have the linker's concepts in place of any they had."""
        queries = Queries.of_documents(documents, self.encoder)
        links: list[dict[str, object]] = []
        for first in range(0, len(queries), _AT_ONCE):
            rows, scores = self.combiner.choose(self.scorer(queries[first : first + _AT_ONCE]))
            links += [
                {"concept_id": None if row == NIL else concept_id, "link_score": round(score, 4)}
                for row, concept_id, score in zip(
                    rows, self.scorer.vocabulary.ids(rows.clip(0)), scores.tolist(), strict=True
                )
            ]
        remaining = iter(links)
        return [
            replace(document, mentions=[mention._replace(**next(remaining)) for mention in document.mentions])  # type: ignore[arg-type]
            for document in documents
        ]
