"""Finds the names that a dictionary lacks, with folds of words in place of folds of documents.

A missing name is labelled O in every document, so a tagger that never saw one document has still learnt
that it is O. A tagger that never saw a label for the word must judge it by its spelling and its use.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ditrain.arrays import Ints, Mask, bounds_of, ranges
from ditrain.matching.matcher import Matcher
from ditrain.tagging.examples import Examples, ExampleShard, write_shards
from ditrain.tagging.filtering import DROPPED_SHOWN, write_dropped
from ditrain.tagging.labels import OUTSIDE, UNKNOWN, decode

_NO_FOLD = -1
_COMMON_WORDS = 100  # sentences without labels for these would be nothing like the real ones
_DOUBTFUL = 0.3
_WHY = "A tagger that had no labels for these words often took them for names, so they are no longer taught as O."


class WordFolds:
    def __init__(self, examples: Examples, count: int) -> None:
        self._examples = examples
        uses = Counter(word for shard in examples.shards for word in shard.sentences().tokens.lowered())
        self._numbers = {word: number for number, (word, _) in enumerate(uses.most_common())}
        self._folds = np.array([_fold(word, count) for word in self._numbers])
        self._folds[:_COMMON_WORDS] = _NO_FOLD

    def write_without(self, fold: int, folder: Path) -> None:
        """The examples without the labels of a fold's words, or of any mention that has one."""
        shards = (_unknown(shard, self._folds[words] == fold, 0) for shard, words in self._shards())
        write_shards(shards, self._examples.types, folder)

    def write_doubted(self, predictions: Sequence[Path], dictionary: Matcher, folder: Path) -> dict[str, int]:
        """A word that its fold often took for a name loses the label O, unless the dictionary rules it out.

        A mention next to it loses its labels too, as the two may be one longer name.
        """
        uses, as_name = self._votes(predictions)
        doubtful = as_name / uses.clip(1) > _DOUBTFUL
        suspects = np.array(list(self._numbers), object)[doubtful].tolist()
        doubtful[doubtful] = np.logical_not(dictionary.rules_out(suspects))
        shards = (_unknown(shard, doubtful[words] & (shard.labels == OUTSIDE), 1) for shard, words in self._shards())
        write_shards(shards, self._examples.types, folder)
        words, commonest = list(self._numbers), np.flatnonzero(doubtful)[np.argsort(-uses[doubtful], kind="stable")]
        rows = [(words[n], int(uses[n]), round(100 * as_name[n] / uses[n])) for n in commonest[:DROPPED_SHOWN]]
        write_dropped(folder, _WHY, ["Word", "Unmatched uses", "% taken for a name"], rows)
        return {"doubtful words": int(doubtful.sum())}

    def _votes(self, predictions: Sequence[Path]) -> tuple[Ints, Ints]:
        """For each word, its uses that are labelled O, and how many of those its fold took for a name."""
        uses, as_name = np.zeros((2, len(self._numbers)), np.int64)
        for number, (shard, words) in enumerate(self._shards()):
            tokens = np.flatnonzero((shard.labels == OUTSIDE) & (self._folds[words] != _NO_FOLD))
            predicted = np.stack([np.load(fold / f"{number}.npy") for fold in predictions])
            np.add.at(uses, words[tokens], 1)
            np.add.at(as_name, words[tokens], predicted[self._folds[words[tokens]], tokens] != OUTSIDE)
        return uses, as_name

    def _shards(self) -> Iterator[tuple[ExampleShard, Ints]]:
        for shard in self._examples.shards:
            yield shard, np.fromiter(map(self._numbers.__getitem__, shard.sentences().tokens.lowered()), np.int64)


def _fold(word: str, count: int) -> int:
    return zlib.crc32(word.encode()) % count if len(word) > 2 and word.isalpha() else _NO_FOLD


def _unknown(shard: ExampleShard, tokens: Mask, reach: int) -> ExampleShard:
    """Takes the labels from these tokens, and from the mentions that come within `reach` of one."""
    labels, before = np.where(tokens, UNKNOWN, shard.labels), bounds_of(tokens)
    first, last, _ = decode(shard.labels)
    near = before[np.minimum(last + reach, len(tokens))] > before[np.maximum(first - reach, 0)]
    labels[ranges(first[near], last[near])] = UNKNOWN
    return shard.revised(labels, shard.kept)
