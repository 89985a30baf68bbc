"""Mentions as the linker sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ditrain.arrays import Floats, Ints, Mask
from ditrain.documents import Document
from ditrain.linking.aliases import aliases
from ditrain.text.abbreviations import expansions
from ditrain.text.keys import keys_of
from ditrain.text.sentences import Sentences

if TYPE_CHECKING:
    from ditrain.embeddings.encoder import Encoder
    from ditrain.linking.scoring import Scorer


@dataclass(frozen=True)
class Queries:
    keys: NDArray[np.object_]
    """Of the long form, where the mention is an abbreviation that its document defines, or else of an alias."""
    types: NDArray[np.object_]
    vectors: Floats
    """The mention in its sentence. No columns without an encoder."""

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Queries":
        return Queries(self.keys[rows], self.types[rows], self.vectors[rows])

    def distinct(self) -> tuple["Queries", Ints]:
        """The queries that differ, and which of them each query is. In context, all differ."""
        if self.vectors.size:
            return self, np.arange(len(self))
        labels = [f"{key}\t{kind}" for key, kind in zip(self.keys, self.types, strict=True)]
        _, firsts, repeats = np.unique(np.array(labels, object), return_index=True, return_inverse=True)
        return self[firsts], repeats

    @classmethod
    def of_names(cls, names: Sequence[str], types: Sequence[str]) -> "Queries":
        return cls(np.array(keys_of(names), object), np.array(types, object), np.zeros((len(names), 0), np.float32))

    @classmethod
    def of_documents(cls, documents: Sequence[Document], encoder: "Encoder | None", scorer: "Scorer") -> "Queries":
        """One query for each mention, in order."""
        sentences = Sentences.split(documents)
        names, others = [], []
        for document, spans in zip(documents, sentences.spans(), strict=True):
            long_forms = (
                expansions(replace(document, sentences=spans)) if document.mentions and scorer.abbreviations else {}
            )
            names += [long_forms.get(mention.text, mention.text) for mention in document.mentions]
            alias = aliases(document) if scorer.aliases else {}
            others += ["" if m.text in long_forms else alias.get(m.text, "") for m in document.mentions]
        queries = cls.of_names(names, [mention.type for document in documents for mention in document.mentions])
        if rows := [row for row, other in enumerate(others) if other]:
            keys = np.array(keys_of([others[row] for row in rows]), object)
            better = scorer.lists(keys.tolist()) & ~scorer.lists(queries.keys[rows].tolist())
            queries.keys[np.array(rows)[better]] = keys[better]
        if encoder is None:
            return queries
        return replace(queries, vectors=encoder.spans(sentences, *sentences.tokens.positions(documents)).cpu().numpy())

    @classmethod
    def joined(cls, parts: Sequence["Queries"]) -> "Queries":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("keys", "types", "vectors")))
