"""Several embeddings, side by side."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from ditrain.artifacts import read_config, write_config
from ditrain.devices import CPU, mixed_precision
from ditrain.embeddings.characters import CharacterEmbedding
from ditrain.embeddings.subwords import PIECES, SubwordEmbedding
from ditrain.embeddings.words import WordVectors, read_vectors
from ditrain.hub import model_folder
from ditrain.settings.fields import FLAIR, VECTORS, split_prefix
from ditrain.text.sentences import Sentences


class Embedding(Protocol):
    width: int

    def __call__(self, sentences: Sentences) -> Tensor: ...
    def save(self, folder: Path) -> None: ...
    def to(self, device: torch.device, /) -> object: ...


class Stack:
    def __init__(self, parts: Iterable[Embedding], device: torch.device = CPU) -> None:
        self.parts, self.device = list(parts), device
        self.width = sum(part.width for part in self.parts)
        for part in self.parts:
            part.to(device)

    @torch.no_grad()
    def __call__(self, sentences: Sentences) -> Tensor:
        """One row for each token, in bfloat16: the same whether it is used now or cached."""
        with mixed_precision(self.device):
            features = [part(sentences).bfloat16() for part in self.parts]
        return torch.cat(features, 1)

    def save(self, folder: Path) -> None:
        write_config(folder, "stack", parts=len(self.parts))
        for number, part in enumerate(self.parts):
            part.save(folder / str(number))

    @classmethod
    def load(cls, folder: Path, device: torch.device = CPU) -> "Stack":
        parts = range(read_config(folder, "stack")["parts"])
        return cls((_load(folder / str(number)) for number in parts), device)

    @classmethod
    def open(cls, names: Iterable[str]) -> "Stack":
        return cls(part for name in names for part in _open(name))


def _open(name: str) -> list[Embedding]:
    """`glove:FILE`, `flair:NAME`, a Hugging Face encoder's name, or the folder of an embedding or a whole model."""
    prefix, rest = split_prefix(name)
    if prefix == VECTORS:
        return [read_vectors(rest)]
    if prefix == FLAIR:
        from ditrain.embeddings.flair_models import from_flair

        return [CharacterEmbedding(from_flair(rest))]
    folder = model_folder(name)
    return Stack.load(folder / "embeddings").parts if (folder / "model.json").exists() else [_load(folder)]


def _load(folder: Path) -> Embedding:
    if (folder / "word-vectors.json").exists():
        return WordVectors.load(folder)
    if (folder / "language-model.json").exists():
        return SubwordEmbedding(folder) if (folder / PIECES).exists() else CharacterEmbedding.load(folder)
    from ditrain.embeddings.encoder import Encoder  # transformers takes seconds to import

    return Encoder(folder)
