"""Definitions as vectors, with real and generated ones in separate slots."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ditrain.artifacts import read_config, write_config

if TYPE_CHECKING:
    from ditrain.embeddings.encoder import Encoder

_CHARACTERS = 200  # a definition's opening says what the thing is; the rest costs time and adds little
_AT_ONCE = 2000


@dataclass(frozen=True)
class DefinitionVectors:
    sources: list[str]
    slots: NDArray[np.int32]
    """For each concept and source, its row of `vectors`. Row 0 is zeros, and stands for none."""
    vectors: NDArray[np.float16]

    @classmethod
    def encode(
        cls, definitions: Mapping[str, Mapping[int, str]], concepts: int, encoder: "Encoder"
    ) -> "DefinitionVectors":
        slots = np.zeros((concepts, len(definitions)), np.int32)
        texts: list[str] = []
        for column, by_row in enumerate(definitions.values()):
            slots[list(by_row), column] = 1 + len(texts) + np.arange(len(by_row))
            texts += [text[:_CHARACTERS] for text in by_row.values()]
        vectors = np.zeros((1 + len(texts), encoder.width), np.float16)
        for first in range(0, len(texts), _AT_ONCE):
            part = encoder.texts(texts[first : first + _AT_ONCE]).cpu().numpy()
            vectors[1 + first : 1 + first + len(part)] = part / np.linalg.norm(part, axis=1, keepdims=True).clip(1e-9)
        return cls(list(definitions), slots, vectors)

    def save(self, folder: Path) -> None:
        write_config(folder, "definitions", sources=self.sources)
        np.save(folder / "slots.npy", self.slots)
        np.save(folder / "vectors.npy", self.vectors)

    @classmethod
    def load(cls, folder: Path) -> "DefinitionVectors":
        arrays = (np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("slots", "vectors"))
        return cls(read_config(folder, "definitions")["sources"], *arrays)
