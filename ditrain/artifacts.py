"""The parts of a stored model or vocabulary: versioned JSON and memory-mapped Arrow. No pickle."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ditrain import storage
from ditrain.errors import InputError

FORMAT = 3
PROGRESS = "progress.json"
"""Where a training run tells its step and its losses."""


def write_config(folder: Path, kind: str, **config: object) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"format": FORMAT, **config}, indent=1)
    (folder / f"{kind}.json").write_text(text + "\n", encoding="utf-8")


def read_config(folder: Path, kind: str) -> dict[str, Any]:
    file = folder / f"{kind}.json"
    if not file.is_file():
        fix = f"Give {folder / kind}" if (folder / kind / file.name).is_file() else "Check the path"
        raise InputError(f"{folder} is not a {kind}: it has no {file.name}. {fix}.")
    config: dict[str, Any] = json.loads(file.read_bytes())
    if (version := config.pop("format")) > FORMAT:
        raise InputError(f"{file} has format {version}, and this ditrain reads up to {FORMAT}. Upgrade it.")
    return config


def write_table(file: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(file, table.schema) as writer:
        writer.write_table(table.combine_chunks())


def write_array(path: str, array: NDArray[Any]) -> None:
    with storage.new_file(path) as draft, draft.open("wb") as file:
        np.save(file, array)


def map_table(file: Path) -> pa.Table:
    """Opens a table without reading it, so that all processes on a machine share one copy."""
    return pa.ipc.open_file(pa.memory_map(str(file))).read_all()
