"""The compiled vocabulary: one memory-mapped Arrow table, which all workers on a machine share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ditrain.arrays import Ints, Mask, bounds_of
from ditrain.artifacts import map_table, read_config, write_config, write_table
from ditrain.vocabulary.entity import Entity

_LISTS = ("names", "types", "trees", "xrefs")
_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        *((name, pa.list_(pa.string())) for name in _LISTS),
        ("definitions", pa.map_(pa.string(), pa.string())),
    ]
)


def _table(entities: Sequence[Entity]) -> pa.Table:
    return pa.table([[getattr(entity, name) for entity in entities] for name in _SCHEMA.names], _SCHEMA)


class Vocabulary:
    """Entities by row number."""

    def __init__(self, table: pa.Table, ruled_out: pa.Table) -> None:
        self.table = table
        self.ruled_out = ruled_out
        """The `name`s of the entities in excluded branches, which are known not to be mentions."""
        self._ids, self._names, self._types = (table[name].chunk(0) for name in ("id", "names", "types"))

    @classmethod
    def of(cls, entities: Sequence[Entity], ruled_out: Sequence[str] = ()) -> "Vocabulary":
        return cls(_table(entities), pa.table({"name": pa.array(ruled_out, pa.string())}))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        read_config(folder, "vocabulary")
        return cls(map_table(folder / "entities.arrow"), map_table(folder / "ruled-out.arrow"))

    def save(self, folder: Path) -> None:
        write_config(folder, "vocabulary", entities=len(self), names=len(self.names))
        write_table(folder / "entities.arrow", self.table)
        write_table(folder / "ruled-out.arrow", self.ruled_out)

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def names(self) -> pa.StringArray:
        """All names, entity after entity."""
        return self._names.values

    @property
    def name_bounds(self) -> Ints:
        """Where each entity's names start in `names`, and the total."""
        return np.asarray(self._names.offsets)

    @property
    def identified(self) -> Mask:
        """Whether each entity has an id. One from a plain list of names can be matched but not linked to."""
        return np.asarray(self._ids.is_valid())

    def extended(self, entities: Sequence[Entity]) -> "Vocabulary":
        return Vocabulary(pa.concat_tables([self.table, _table(entities)]).combine_chunks(), self.ruled_out)

    def with_names(self, kept: Mask) -> "Vocabulary":
        """`kept` has a place for each of `names`. An entity goes when its last name does."""
        bounds = bounds_of(kept)[self.name_bounds]
        names = pa.ListArray.from_arrays(pa.array(bounds, pa.int32()), self.names.filter(kept))
        table = self.table.set_column(_SCHEMA.get_field_index("names"), "names", names)
        return Vocabulary(table.filter(np.diff(bounds) > 0).combine_chunks(), self.ruled_out)

    def ids(self, rows: Ints) -> list[str | None]:
        return list(self._ids.take(rows).to_pylist())

    def types(self, rows: Ints) -> list[str]:
        """The first type of each entity."""
        return list(self._types.values.take(np.asarray(self._types.offsets)[rows]).to_pylist())

    def preferred_names(self, rows: Ints) -> list[str]:
        return list(self.names.take(self.name_bounds[rows]).to_pylist())

    def definitions(self, source: str) -> dict[int, str]:
        """The definitions from one source, by row."""
        texts = pc.map_lookup(self.table["definitions"], source, "first")
        rows = np.flatnonzero(texts.is_valid())
        return dict(zip(rows.tolist(), texts.drop_null().to_pylist(), strict=True))

    def definition_sources(self) -> list[str]:
        return sorted(self.table["definitions"].chunk(0).keys.unique().to_pylist())
