"""A network that is stored as the arguments that built it, and safetensors."""

from pathlib import Path
from typing import ClassVar, Self

from safetensors.torch import load_model, save_model
from torch import nn

from ditrain.artifacts import read_config, write_config


class StoredModule(nn.Module):
    kind: ClassVar[str]
    """Names the JSON file."""

    def __init__(self, **arguments: object) -> None:
        super().__init__()
        self._arguments = arguments

    def save(self, folder: Path) -> None:
        write_config(folder, self.kind, **self._arguments)
        save_model(self, str(folder / "weights.safetensors"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        module = cls(**read_config(folder, cls.kind))
        load_model(module, folder / "weights.safetensors")
        return module.eval()
