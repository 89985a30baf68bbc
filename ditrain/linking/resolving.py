"""Finds the entities that a corpus's ids stand for."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ditrain.documents import Document
from ditrain.linking.identifiers import bare, same_concept, split_ids
from ditrain.vocabulary.mesh import MAPPED_TO
from ditrain.vocabulary.store import Vocabulary


def rows_of(vocabulary: Vocabulary, ids: Iterable[str]) -> dict[str, list[int]]:
    """The entities that each id stands for, however it is written: those that have it, or else that refer to it."""
    written: dict[str, list[str]] = {}
    for concept_id in set(ids):
        written.setdefault(bare(concept_id), []).append(concept_id)
    wanted, xrefs = pa.array(written, pa.string()), vocabulary.table["xrefs"].chunk(0)
    rows: dict[str, list[int]] = {}
    own = vocabulary.table["id"].chunk(0), np.arange(len(vocabulary))
    for column, entities in (own, (xrefs.flatten(), np.asarray(xrefs.value_parent_indices()))):
        places = np.flatnonzero(pc.is_in(pc.replace_substring_regex(column, "^.*:", ""), wanted))
        found: dict[str, list[int]] = {}
        for known, row in zip(column.take(places).to_pylist(), entities[places].tolist(), strict=True):
            for concept_id in written[bare(known)]:
                if same_concept(known, concept_id) and not known.startswith(MAPPED_TO):
                    found.setdefault(concept_id, []).append(row)
        rows = found | rows
    return rows


def in_terms_of(vocabulary: Vocabulary, documents: Sequence[Document]) -> list[Document]:
    """Copies in which a retired or foreign id has the vocabulary's own joined to it."""
    given = {mention.concept_id for document in documents for mention in document.mentions}
    rows = rows_of(vocabulary, (one for concept_id in given for one in split_ids(concept_id)))

    def widened(concept_id: str | None) -> str | None:
        own = [row for one in split_ids(concept_id) for row in rows.get(one, [])]
        return "|".join(filter(None, [concept_id, *vocabulary.ids(np.array(own, np.int64))])) or None

    wide = {concept_id: widened(concept_id) for concept_id in given}
    return [replace(d, mentions=[m._replace(concept_id=wide[m.concept_id]) for m in d.mentions]) for d in documents]
