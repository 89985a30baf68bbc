"""Definitions as vectors, with real and generated ones in separate slots."""

import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ditrain import storage
from ditrain.artifacts import read_config, write_array, write_config
from ditrain.definitions.pairs import GENERATED
from ditrain.errors import InputError
from ditrain.settings.linking import PAPER_SOURCES

if TYPE_CHECKING:
    from ditrain.embeddings.encoder import Encoder

_CHARACTERS = 200  # a definition's opening says what the thing is; the rest costs time and adds little
_AT_ONCE = 2000


@dataclass(frozen=True)
class Definitions:
    texts: Mapping[str, Mapping[int, str]]
    """By source, then by the entity's row."""
    slots: dict[str, list[str]]
    """The sources that fill each slot. A later one goes over an earlier one."""
    cache: str
    """A folder for this encoder's vectors, which a resumed run and other linkers take from there."""

    def of_slot(self, slot: str) -> dict[int, str]:
        return {row: text for source in self.slots[slot] for row, text in self.texts.get(source, {}).items()}


def slots_of(form: str, sources: Collection[str]) -> dict[str, list[str]]:
    """What this form of ScoreDef reads."""
    if form in ("bilinear", "real", "none"):
        return {source: [source] for source in sources if form != "none"}
    real = PAPER_SOURCES[:1] if form == "mesh" else PAPER_SOURCES
    if lacking := [source for source in real if source not in sources]:
        raise InputError(f"linker.score_def={form} needs {lacking[0]!r} definitions. Add them to the vocabulary.")
    if form == "filled":
        return {source: [GENERATED + source, source] for source in real}
    generated = [GENERATED + source for source in real] if form == "separate" else []
    return {source: [source] for source in (*real, *generated)}


@dataclass(frozen=True)
class DefinitionVectors:
    sources: list[str]
    slots: NDArray[np.int32]
    """For each concept and source, its row of `vectors`. Row 0 is zeros, and stands for none."""
    vectors: NDArray[np.float16]

    @classmethod
    def encode(cls, definitions: Definitions, concepts: int, encoder: "Encoder") -> "DefinitionVectors":
        slots, parts = (
            np.zeros((concepts, len(definitions.slots)), np.int32),
            [np.zeros((1, encoder.width), np.float16)],
        )
        for column, sources in enumerate(definitions.slots.values()):
            for by_row in (definitions.texts.get(source, {}) for source in sources):
                slots[list(by_row), column] = sum(map(len, parts)) + np.arange(len(by_row))
                texts = [text[:_CHARACTERS] for text in by_row.values()]
                firsts = range(0, len(texts), _AT_ONCE)
                parts += [_encoded(texts[first : first + _AT_ONCE], encoder, definitions.cache) for first in firsts]
        return cls(list(definitions.slots), slots, np.concatenate(parts))

    def save(self, folder: Path) -> None:
        write_config(folder, "definitions", sources=self.sources)
        np.save(folder / "slots.npy", self.slots)
        np.save(folder / "vectors.npy", self.vectors)

    @classmethod
    def load(cls, folder: Path) -> "DefinitionVectors":
        arrays = (np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("slots", "vectors"))
        return cls(read_config(folder, "definitions")["sources"], *arrays)


def _encoded(texts: list[str], encoder: "Encoder", cache: str) -> NDArray[np.float16]:
    if not storage.exists(path := f"{cache}/{storage.digest(texts)}.npy"):
        vectors = encoder.texts(texts).cpu().numpy()
        write_array(path, (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)).astype(np.float16))
    return np.asarray(np.load(io.BytesIO(storage.read_bytes(path))))
