"""A linker that also learns from gold mentions: their wordings, their contexts, and concepts the vocabulary lacks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from ditrain.arrays import Ints, Mask, owners
from ditrain.documents import UNTYPED, Document, batched
from ditrain.errors import InputError
from ditrain.linking.context import fit_context
from ditrain.linking.definitions import Definitions, DefinitionVectors
from ditrain.linking.hits import NIL, pair_numbers
from ditrain.linking.identifiers import bare, split_ids
from ditrain.linking.memory import Memory
from ditrain.linking.practice import UNLISTED, Practice
from ditrain.linking.prior import fit_prior, readers_of
from ditrain.linking.queries import Queries
from ditrain.linking.resolving import rows_in
from ditrain.linking.scores import Scores
from ditrain.linking.scoring import Scorer
from ditrain.settings.linking import LinkerSettings
from ditrain.text.sentences import with_sentences
from ditrain.training import Trainer
from ditrain.vocabulary.entity import Entity
from ditrain.vocabulary.store import Vocabulary

if TYPE_CHECKING:
    from ditrain.embeddings.encoder import Encoder


def learn_from_gold(
    plain: Scorer,
    train: Sequence[Document],
    dev: Sequence[Document],
    encoder: "Encoder | None",
    definitions: Definitions,
    settings: LinkerSettings,
    trainer: Trainer,
    practise: bool,
) -> tuple[Scorer, Practice, Practice]:
    """The scorer, and what the combiner trains and is tuned on.

    A scorer is too sure of its own training mentions, so each of those is scored by one that did not see it.
    The paper's maximum learns nothing, and so need not `practise`.
    """
    vocabulary = _extended(plain.vocabulary, train)
    vectors = DefinitionVectors.encode(definitions, len(vocabulary), encoder) if encoder else None
    plain = replace(plain, vocabulary=vocabulary)
    (queries, answers), (dev_queries, dev_answers) = (_examples(part, plain, encoder) for part in (train, dev))
    folds = queries.documents % settings.folds
    if len(np.unique(folds[answers >= 0])) < 2:
        raise InputError("Too few of the gold.train documents have concept ids. The linker needs several that do.")
    candidates = (
        _scored(plain, queries).candidates
        if vectors and vectors.sources and not settings.as_published
        else np.zeros((len(queries), 0), int)
    )

    def fitted(chosen: Mask, part: str) -> Scorer:
        chosen = chosen & (answers >= 0)
        scorer = replace(plain, memory=Memory.of(queries[chosen], answers[chosen], plain.names.encoder))
        if encoder is None or vectors is None:
            return scorer
        # The networks learn from mentions as they will be read: one for each name in a document, if those are pooled.
        distinct, repeats = queries[chosen].distinct(scorer)
        firsts = np.unique(pair_numbers(repeats, answers[chosen]), return_index=True)[1]
        examples = distinct.vectors[repeats[firsts]], answers[chosen][firsts], candidates[chosen][firsts]
        context = fit_context(*examples, vectors, settings, replace(trainer, part=part))
        scorer = replace(scorer, context=context, definitions=vectors)
        if not settings.as_published:
            return scorer
        readers, defined = readers_of(definitions, vectors, encoder, settings), (vectors.slots > 0).sum(1)
        # It meets the candidates that it will meet in use, the classifier's guesses among them.
        rivals = replace(scorer, definitions=None)(distinct).candidates[repeats[firsts]]
        prior = fit_prior(*examples[:2], rivals, defined, readers, settings, replace(trainer, part=f"prior-{part}"))
        return replace(scorer, prior=prior)

    scorer = fitted(np.ones(len(answers), bool), "all")
    doubted = _with_doubtful_types(queries, queries.distinct(scorer)[1], settings.seed)
    tested = Practice(_scored(scorer, dev_queries), dev_answers)
    if not practise:
        return scorer, tested, tested
    parts = [_scored(fitted(folds != fold, f"fold-{fold}"), doubted[folds == fold]) for fold in np.unique(folds)]
    return scorer, Practice(Scores.joined(parts), answers[np.argsort(folds, kind="stable")]), tested


def _scored(scorer: Scorer, queries: Queries) -> Scores:
    distinct, repeats = queries.distinct(scorer)
    return scorer(distinct)[repeats]


def _extended(vocabulary: Vocabulary, documents: Sequence[Document]) -> Vocabulary:
    """Adds the gold concepts that the vocabulary lacks, with ids written as the vocabulary's are."""
    rows, added = rows_in(vocabulary, documents), dict[str, Entity]()
    prefixed = pc.any(pc.match_substring(vocabulary.table["id"], ":")).as_py()
    for mention in (mention for document in documents for mention in document.mentions):
        if len(given := split_ids(mention.concept_id)) == 1 and given[0] not in rows:
            written = given[0] if prefixed else bare(given[0])
            added.setdefault(written, Entity(written, [mention.text], [UNTYPED]))
    return vocabulary.extended(list(added.values()))


def _examples(documents: Sequence[Document], scorer: Scorer, encoder: "Encoder | None") -> tuple[Queries, Ints]:
    rows = rows_in(scorer.vocabulary, documents)

    def answer(concept_id: str | None) -> int:
        ids = split_ids(concept_id)
        return next((rows[one] for one in ids if one in rows), UNLISTED) if ids else NIL

    queries = Queries.joined([Queries.of_documents(with_sentences(b), encoder, scorer) for b in batched(documents)])
    queries = replace(queries, documents=owners([len(document.mentions) for document in documents]))
    return queries, np.array([answer(m.concept_id) for document in documents for m in document.mentions])


def _with_doubtful_types(queries: Queries, repeats: Ints, seed: int) -> Queries:
    """In use, a mention's type is a tagger's guess, or is missing. Mentions that are read as one change as one."""
    random = np.random.default_rng(seed)
    types = np.where(
        random.random(len(queries))[repeats] < 0.1, random.permutation(queries.types)[repeats], queries.types
    )
    untyped = random.random(queries.documents.max() + 1) < 0.25
    return replace(queries, types=np.where(untyped[queries.documents], UNTYPED, types))
