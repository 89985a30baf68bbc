"""The accurate tagger: a network, and the embeddings that it reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch

from ditrain.arrays import Floats, Ints
from ditrain.embeddings.stack import Stack
from ditrain.tagging.network import Network
from ditrain.text.sentences import Sentences


@dataclass(frozen=True)
class Teacher:
    tokens_at_once: ClassVar[int] = 50_000
    embeddings: Stack
    network: Network

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> "Teacher":
        return cls(Stack.load(folder / "embeddings", device), Network.load(folder / "tagger").to(device))

    @property
    def types(self) -> list[str]:
        return self.network.types

    def predict(self, sentences: Sentences) -> tuple[Ints, Floats]:
        """Embeddings are given each sentence by itself, as in training."""
        apart = Sentences.of(sentences.texts())
        return self.network.predict(self.embeddings(apart), np.diff(apart.bounds))
