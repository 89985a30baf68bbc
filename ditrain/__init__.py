"""Entity tagging and linking, trained from a vocabulary and raw text.

>>> model = ditrain.load("runs/chemicals/model")
>>> model.annotate("Aspirin works.").mentions
"""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ditrain.documents import Document, Mention
from ditrain.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from ditrain.model import Model

__all__ = ["Document", "InputError", "Mention", "load", "read", "table"]
__version__ = "0.4.0"

BUILT_IN_MODEL = os.path.join(os.path.dirname(__file__), "chemicals")


def load(folder: str | os.PathLike[str] | None = None, *, device: str = "auto", teacher: bool = False) -> "Model":
    """Opens the `model` folder of a run, from a local path or `s3://`; or else the built-in chemical tagger.

    With `teacher`, a model that has a student tags with the slow network that taught it instead.
    """
    from ditrain.model import Model  # torch takes a second to import

    return Model.load(BUILT_IN_MODEL if folder is None else os.fspath(folder), device, teacher)


def read(*paths: str | os.PathLike[str]) -> Iterator[Document]:
    """The documents in files, folders or wildcards of any format that ditrain reads, one at a time."""
    from ditrain.formats.reading import read_files
    from ditrain.storage import absolute

    return read_files(map(absolute, paths))


def table(documents: Document | Iterable[Document]) -> "pa.Table":
    """One row for each mention, with its document's `id`. `.to_pandas()` makes a data frame of it."""
    from ditrain.formats.parquet import mention_table

    return mention_table([documents] if isinstance(documents, Document) else documents)
