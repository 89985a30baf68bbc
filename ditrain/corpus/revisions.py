"""Which citations are live: the last file wins, within it the highest version, and a deletion removes."""

from collections.abc import Iterable, Iterator

import numpy as np

from ditrain.arrays import Mask
from ditrain.formats.medline import MAX_PMID, Ledger


def live_rows(newest_first: Iterable[Ledger]) -> Iterator[Mask]:
    """For each file, which of its citations are live. Takes one byte for each PMID up to the highest."""
    settled = np.zeros(MAX_PMID + 1, bool)  # pages that are never written take no memory
    for ledger in newest_first:
        pmids = np.array(ledger.pmids, np.int64)
        settled[np.array(ledger.deleted, np.int64)] = True
        best_first = np.lexsort((np.arange(len(pmids)), np.array(ledger.versions)))[::-1]
        live = np.zeros(len(pmids), bool)
        live[best_first[np.unique(pmids[best_first], return_index=True)[1]]] = True
        live &= ~settled[pmids]
        settled[pmids] = True
        yield live
