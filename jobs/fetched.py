"""A recipe's `fetched` section: the data of `ditrain fetch` that stands in for a setting which the user left out."""

from collections.abc import Iterator
from typing import Any

from ditrain import storage
from ditrain.errors import InputError


def names_files(value: Any) -> bool:
    """Whether a section, or one in it, has been given files."""
    if not isinstance(value, dict):
        return bool(value)
    return any(names_files(item) for key, item in value.items() if key in ("files", "train", "dev", "test"))


def fetched_setting(value: Any, problem: InputError) -> Any:
    """The same, with each path put under the data folder."""
    for path in _paths(value):
        source, place = path.partition("/")[0], f"{storage.data_folder()}/{path}"
        partial = storage.is_folder(place) and storage.exists(f"{storage.data_folder()}/{source}/{storage.UNFINISHED}")
        if partial or not storage.exists(place):
            raise InputError(f"{problem} Or run `ditrain fetch {source}` to its end first.")
    return _placed(value)


def _paths(value: Any) -> Iterator[str]:
    yield from [value] if isinstance(value, str) else (path for item in value.values() for path in _paths(item))


def _placed(value: Any) -> Any:
    if isinstance(value, str):
        return f"{storage.data_folder()}/{value}"
    return {key: _placed(item) for key, item in value.items()}
