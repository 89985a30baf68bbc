"""A network that is stored as the arguments that built it, and safetensors."""

from pathlib import Path
from typing import ClassVar, Self

from safetensors.torch import load_model, save_file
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
        # Copies, because cuDNN makes an LSTM's weights views of one buffer, which safetensors refuses.
        weights = {name: weight.to("cpu", copy=True).contiguous() for name, weight in self.state_dict().items()}
        save_file(weights, folder / "weights.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        module = cls(**read_config(folder, cls.kind))
        load_model(module, folder / "weights.safetensors")
        return module.eval()
