"""Entity tagging and linking, trained from a vocabulary and raw text.

>>> model = ditrain.load("runs/chemicals/model")
>>> model.annotate("Aspirin works.").mentions
"""

import os
from typing import TYPE_CHECKING

from ditrain.documents import Document, Mention
from ditrain.errors import InputError

if TYPE_CHECKING:
    from ditrain.model import Model

__all__ = ["Document", "InputError", "Mention", "load"]
__version__ = "0.3.0"


def load(folder: str | os.PathLike[str]) -> "Model":
    """Opens the `model` folder of a run, from a local path or `s3://`."""
    from ditrain.model import Model  # torch takes a second to import

    return Model.load(os.fspath(folder))
