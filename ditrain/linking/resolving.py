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


def rows_of(vocabulary: Vocabulary, ids: Iterable[str]) -> dict[str, int]:
    """The entity that each id stands for, however it is written: the one that has it, or alone refers to it."""
    written: dict[str, list[str]] = {}
    for concept_id in set(ids):
        written.setdefault(bare(concept_id), []).append(concept_id)
    wanted, xrefs = pa.array(written, pa.string()), vocabulary.table["xrefs"].chunk(0)
    rows: dict[str, int] = {}
    own = vocabulary.table["id"].chunk(0), np.arange(len(vocabulary))
    for column, entities in (own, (xrefs.flatten(), np.asarray(xrefs.value_parent_indices()))):
        places = np.flatnonzero(pc.is_in(pc.replace_substring_regex(column, "^.*:", ""), wanted))
        found: dict[str, list[tuple[bool, int]]] = {}
        for known, row in zip(column.take(places).to_pylist(), entities[places].tolist(), strict=True):
            for concept_id in written[bare(known)]:
                if same_concept(known, concept_id) and not known.startswith(MAPPED_TO):
                    found.setdefault(concept_id, []).append((known == concept_id, row))
        for concept_id, each in found.items():
            if len(best := {row for literal, row in each if literal} or {row for _, row in each}) == 1:
                rows.setdefault(concept_id, min(best))
    return rows


def rows_in(vocabulary: Vocabulary, documents: Sequence[Document]) -> dict[str, int]:
    return rows_of(vocabulary, (id for d in documents for m in d.mentions for id in split_ids(m.concept_id)))


def in_terms_of(vocabulary: Vocabulary, documents: Sequence[Document]) -> list[Document]:
    """Copies in which a retired or foreign id has the vocabulary's own joined to it."""
    given = {mention.concept_id for document in documents for mention in document.mentions}
    rows = rows_in(vocabulary, documents)

    def widened(concept_id: str | None) -> str | None:
        own = [rows[one] for one in split_ids(concept_id) if one in rows]
        return "|".join(filter(None, [concept_id, *vocabulary.ids(np.array(own, np.int64))])) or None

    wide = {concept_id: widened(concept_id) for concept_id in given}
    return [replace(d, mentions=[m._replace(concept_id=wide[m.concept_id]) for m in d.mentions]) for d in documents]
