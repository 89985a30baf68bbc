"""The files behind a command's inputs."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ditrain import storage
from ditrain.formats.reading import document_files


@contextmanager
def files_of(inputs: list[str]) -> Iterator[list[str]]:
    """Standard input and pipes can be read only once, and a file is read first for its format."""
    with tempfile.TemporaryDirectory(prefix="ditrain-") as folder:
        paths = [storage.absolute(given) for given in inputs]
        for number, given in enumerate(inputs):
            if given == "-" or Path(given).is_fifo():
                paths[number] = f"{folder}/{'stdin' if given == '-' else Path(given).name}"
                with open(os.dup(0) if given == "-" else given, "rb") as stream, open(paths[number], "wb") as copy:
                    shutil.copyfileobj(stream, copy)
        yield document_files(paths)
