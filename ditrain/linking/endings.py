"""Endings that synonyms swap, learnt from the vocabulary: a plural, or `-ate` for `-ic acid`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, permutations, takewhile
from operator import eq
from pathlib import Path

import numpy as np

from ditrain.arrays import Floats, Ints, owners
from ditrain.artifacts import read_config, write_config

_STEM, _ENDING = 4, 10  # the least and the most characters
_RULES, _LEAST_CONCEPTS = 400, 3
_NAMES, _CONCEPTS = 10, 100_000


@dataclass(frozen=True)
class Endings:
    swaps: dict[str, dict[str, float]]
    """For an ending, those that take its place, and how common each swap is, up to 1."""

    @classmethod
    def learn(cls, keys: Sequence[str], concepts: Sequence[int]) -> "Endings":
        """`concepts` is sorted, and has the concept of each key."""
        step, counts = 1 + len(set(concepts)) // _CONCEPTS, Counter[tuple[str, str]]()
        for _, names in islice(groupby(range(len(keys)), concepts.__getitem__), 0, None, step):
            counts.update(set(_swaps({keys[name] for name in islice(names, _NAMES)})))
        swaps: dict[str, dict[str, float]] = {}
        common = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_RULES]
        for (old, new), count in common:
            if count >= _LEAST_CONCEPTS:
                swaps.setdefault(old, {})[new] = round(math.log(count) / math.log(common[0][1]), 3)
        return cls(swaps)

    def forms(self, keys: Sequence[str]) -> tuple[Ints, list[str], Floats]:
        """Each key and its variants: the number of the key, the text, and the swap's weight, or 0 for none."""
        counts, texts, weights = [], list[str](), list[float]()
        for key in keys:
            texts.append(key)
            weights.append(0)
            for cut in range(max(_STEM, len(key) - _ENDING), len(key) + 1):
                if swaps := self.swaps.get(key[cut:]):
                    texts += map(key[:cut].__add__, swaps)
                    weights += swaps.values()
            counts.append(len(texts))
        return owners(np.diff(counts, prepend=0)), texts, np.array(weights, np.float32)

    def save(self, folder: Path) -> None:
        write_config(folder, "endings", swaps=self.swaps)

    @classmethod
    def load(cls, folder: Path) -> "Endings":
        return cls(**read_config(folder, "endings"))


def _swaps(synonyms: set[str]) -> Iterator[tuple[str, str]]:
    for one, other in permutations(synonyms, 2):
        if one[:_STEM] == other[:_STEM] and abs(len(one) - len(other)) <= _ENDING:
            stem = sum(1 for _ in takewhile(bool, map(eq, one, other)))
            if max(len(one), len(other)) - stem <= _ENDING and not any(map(str.isdigit, one[stem:] + other[stem:])):
                yield one[stem:], other[stem:]
