"""Mentions as the linker sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ditrain.arrays import Floats, Ints, Mask, owners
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
    documents: Ints

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Queries":
        return Queries(self.keys[rows], self.types[rows], self.vectors[rows], self.documents[rows])

    def distinct(self, scorer: "Scorer") -> tuple["Queries", Ints]:
        """The queries that this scorer can tell apart, and which of them each query is."""
        if self.vectors.size and not scorer.reading.whole_document:
            return self, np.arange(len(self))
        numbers: dict[object, int] = {}
        identities = zip(self.keys, self.types, (self.documents * bool(scorer.memory)).tolist(), strict=True)
        repeats = np.array([numbers.setdefault(identity, len(numbers)) for identity in identities], np.int64)
        sums = np.zeros((len(numbers), self.vectors.shape[1]), np.float32)
        np.add.at(sums, repeats, self.vectors)
        sums /= np.bincount(repeats)[:, None]
        return replace(self[np.unique(repeats, return_index=True)[1]], vectors=sums), repeats

    @classmethod
    def of_names(cls, names: Sequence[str], types: Sequence[str]) -> "Queries":
        """Each as if in a document of its own."""
        keys, vectors = np.array(keys_of(names), object), np.zeros((len(names), 0), np.float32)
        return cls(keys, np.array(types, object), vectors, np.arange(len(names)))

    @classmethod
    def of_documents(cls, documents: Sequence[Document], encoder: "Encoder | None", scorer: "Scorer") -> "Queries":
        """One query for each mention, in order. The documents have their `sentences`."""
        names, others, reading = [], [], scorer.reading
        for document in (document for document in documents if document.mentions):
            long_forms = expansions(document) if reading.abbreviations else {}
            names += [long_forms.get(mention.text, mention.text) for mention in document.mentions]
            alias = aliases(document) if reading.aliases else {}
            others += ["" if m.text in long_forms else alias.get(m.text, "") for m in document.mentions]
        queries = cls.of_names(names, [mention.type for document in documents for mention in document.mentions])
        queries = replace(queries, documents=owners([len(document.mentions) for document in documents]))
        if rows := [row for row, other in enumerate(others) if other]:
            keys = np.array(keys_of([others[row] for row in rows]), object)
            better = scorer.lists(keys.tolist()) & ~scorer.lists(queries.keys[rows].tolist())
            queries.keys[np.array(rows)[better]] = keys[better]
        if encoder is None:
            return queries
        sentences = Sentences.split(documents)
        return replace(queries, vectors=encoder.spans(sentences, *sentences.tokens.positions(documents)).cpu().numpy())

    @classmethod
    def joined(cls, parts: Sequence["Queries"]) -> "Queries":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))
