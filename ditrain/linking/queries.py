"""Mentions as the linker sees them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ditrain.arrays import Floats, Ints, Mask, owners
from ditrain.documents import Document
from ditrain.linking.aliases import aliases, plainer_names
from ditrain.text.abbreviations import expansions
from ditrain.text.keys import keys_of
from ditrain.text.sentences import Sentences

if TYPE_CHECKING:
    from ditrain.embeddings.encoder import Encoder
    from ditrain.linking.scoring import Scorer


@dataclass(frozen=True)
class Queries:
    keys: NDArray[np.object_]
    """Of the mention, of the long form that its document gives it, or of another name for it that is listed."""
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
        plainer = {name: plainer_names(name) if reading.aliases else [] for name in set(names)}
        tries = [(row, other) for row, name in enumerate(names) for other in plainer[name]]
        _take_first_listed(queries.keys, tries, partial(scorer.lists, exactly=True))
        _take_first_listed(queries.keys, [(row, other) for row, other in enumerate(others) if other], scorer.lists)
        queries.keys[[not any(map(str.isalnum, key)) for key in queries.keys]] = ""  # + is no more like Ca2+ than K+
        if encoder is None:
            return queries
        sentences = Sentences.split(documents)
        return replace(queries, vectors=encoder.spans(sentences, *sentences.tokens.positions(documents)).cpu().numpy())

    @classmethod
    def joined(cls, parts: Sequence["Queries"]) -> "Queries":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def _take_first_listed(
    keys: NDArray[np.object_], tries: list[tuple[int, str]], lists: Callable[[list[str]], Mask]
) -> None:
    """In place of each key that is not listed, the first of its row's other names that is."""
    if tries:
        rows, others = [row for row, _ in tries], keys_of([name for _, name in tries])
        better = lists(others) & ~lists(keys[rows].tolist())
        for row, key in reversed(list(compress(zip(rows, others, strict=True), better))):
            keys[row] = key
