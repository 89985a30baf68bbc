"""A document that names a concept outright tends to mean it by its vaguer names too."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix

from ditrain.arrays import Floats, Ints
from ditrain.linking.hits import pair_numbers, unpaired
from ditrain.linking.names import Names
from ditrain.linking.queries import Queries
from ditrain.linking.sparse import ngram_counts, paired_products

_SIZES = [4]


@dataclass(frozen=True)
class Agreement:
    by_query: Ints
    """The sorted pairs of a query and a concept that it names."""
    by_document: Ints
    """The same with each query's document."""
    topics: csr_matrix
    """For each document, which 4-grams its mentions have."""

    @classmethod
    def within(cls, queries: Queries, *sources: Names) -> "Agreement":
        pairs = np.unique(np.concatenate([names.listed(queries.keys.tolist()) for names in sources]))
        members = csr_matrix((np.ones(len(queries), np.float32), (queries.documents, np.arange(len(queries)))))
        topics = (members @ ngram_counts(pa.array(queries.keys, pa.string()), _SIZES)).sign()
        rows, concepts = unpaired(pairs)
        return cls(pairs, np.sort(pair_numbers(queries.documents[rows], concepts)), topics)

    def in_document(self, documents: Ints, names: pa.StringArray) -> Floats:
        """How much of each name its document has: `myocardial reperfusion` for `reperfusion` near `myocardium`."""
        return paired_products(self.topics, documents, names, _SIZES) / np.maximum(pc.binary_length(names), 2)  # type: ignore[no-any-return]

    def column(self, first: int, documents: Ints, candidates: Ints) -> Floats:
        """For the queries from `first` on, whether another in their document names each candidate."""
        own = _count(self.by_query, pair_numbers(first + np.arange(len(candidates))[:, None], candidates))
        return (_count(self.by_document, pair_numbers(documents[:, None], candidates)) > own).astype(np.float32)


def _count(ordered: Ints, values: Ints) -> Ints:
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)
