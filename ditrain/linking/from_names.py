"""A linker that needs no labels: it practises on the vocabulary's own names."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ditrain.arrays import Ints, Mask, owners
from ditrain.documents import Document
from ditrain.linking.endings import Endings
from ditrain.linking.hits import NIL, Hits
from ditrain.linking.index import NameIndex
from ditrain.linking.name_encoder import fit_name_encoder
from ditrain.linking.names import Names
from ditrain.linking.practice import Practice
from ditrain.linking.queries import Queries
from ditrain.linking.scoring import Reading, Scorer
from ditrain.linking.usage import learn_usage
from ditrain.settings.linking import LinkerSettings
from ditrain.text.keys import keys_of
from ditrain.training import Trainer
from ditrain.vocabulary.store import Vocabulary

_LISTED, _NEW_CONCEPT = 0, 2  # between them: a new name of a listed concept
_COMMON = 0.7
_LEAST_NAMES = 1000  # to learn a name encoder from


def _linkable_names(vocabulary: Vocabulary) -> tuple[Ints, Ints]:
    """The number and the concept of each name whose entity has an id."""
    concepts = owners(np.diff(vocabulary.name_bounds))
    numbers = np.flatnonzero(vocabulary.identified[concepts])
    return numbers, concepts[numbers]


def name_scorer(
    vocabulary: Vocabulary, settings: LinkerSettings, trainer: Trainer, matched: Iterable[Document] | None = None
) -> Scorer:
    """In its index, a preferred name weighs 1 and a synonym 0."""
    numbers, concepts = _linkable_names(vocabulary)
    preferred = (numbers == vocabulary.name_bounds[concepts]).astype(np.float32)
    keys = keys_of(vocabulary.names.take(numbers).to_pylist())
    usage, shorts = (None, {}) if matched is None else learn_usage(matched, vocabulary)
    others = settings.other_names
    unlisted = sorted(shorts.keys() - keys) if others else []
    of_unlisted = np.array([shorts[key] for key in unlisted], np.int64)
    index = NameIndex.build(keys + unlisted, np.append(concepts, of_unlisted), np.pad(preferred, (0, len(unlisted))))
    endings = Endings.learn(keys, concepts.tolist()) if others else None
    encoder, taught = None, ~_is_for_practice(concepts)
    if settings.name_encoder and len(keys) >= _LEAST_NAMES:
        synonyms = pa.array(keys).filter(taught), concepts[taught]
        encoder = fit_name_encoder(*synonyms, settings.seed, replace(trainer, part="names")).cpu()
    return Scorer(
        vocabulary, Names.of(index, endings, encoder), settings.candidates, Reading(others, others, others), usage
    )


def _is_for_practice(concepts: Ints) -> Mask:
    """The name encoder never sees these, or practice would teach the combiner to trust it too much."""
    return np.equal(concepts % 10, 0)


def practise_names(scorer: Scorer, count: int, seed: int) -> Practice:
    """Looks up names as they are, with that name hidden, and with its whole concept hidden.

    The second teaches which likeness is enough. The third, whose answer is NIL, teaches which is not.
    """
    vocabulary, random = scorer.vocabulary, np.random.default_rng(seed)
    numbers, concepts = _linkable_names(vocabulary)
    unseen = np.flatnonzero(_is_for_practice(concepts) | (scorer.names.encoder is None))
    chosen, cases = random.choice(unseen, count), random.integers(3, size=count)
    if scorer.usage and (weights := scorer.usage.documents[concepts[unseen]] ** 0.5).any():
        # A listed concept that is met under a new name is mostly a common one.
        weights = weights / np.diff(vocabulary.name_bounds)[concepts[unseen]]
        common = random.choice(unseen, count, p=weights / weights.sum())
        chosen = np.where((cases != _NEW_CONCEPT) & (random.random(count) < _COMMON), common, chosen)
    concepts = concepts[chosen]
    queries = Queries.of_names(vocabulary.names.take(numbers[chosen]).to_pylist(), vocabulary.types(concepts))
    # Few preferred names are another concept's synonym too, and a fair draw would teach nothing about them.
    bounds = scorer.names.index.sense_bounds
    contested = (np.diff(bounds) > 1) & (np.add.reduceat(scorer.names.index.weights, bounds[:-1]) == 1)
    shared = random.permutation(np.flatnonzero(contested))[: count // 10]
    queries.keys[: len(shared)], cases[: len(shared)] = scorer.names.index.keys.take(shared).to_pylist(), _LISTED

    def hide(hits: Hits, first: int) -> Hits:
        case, own = cases[first + hits.queries], hits.concepts == concepts[first + hits.queries]
        return hits[~(((case != _LISTED) & hits.exact) | ((case == _NEW_CONCEPT) & own))]

    scores = scorer(queries, hide)
    # A name that several concepts share means the one that prefers it, which is the first candidate.
    concepts = np.where(cases == _LISTED, scores.candidates[:, 0], concepts)
    return Practice(scores, np.where((scores.candidates == concepts[:, None]).any(1), concepts, NIL))
