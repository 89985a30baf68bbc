"""Knowledge bases in JSON Lines: ditrain's layout and scispacy's."""

from collections.abc import Iterator

from pydantic import AliasChoices, Field

from ditrain.formats.records import Record, parse_record
from ditrain.formats.streams import numbered_lines
from ditrain.vocabulary.entity import Entity


class _Entity(Record):
    id: str | None = Field(None, validation_alias=AliasChoices("id", "concept_id"))
    name: str = Field(validation_alias=AliasChoices("name", "canonical_name"))
    aliases: list[str] | None = Field(None, validation_alias=AliasChoices("aliases", "synonyms"))
    type: str | None = None
    types: list[str] | None = None
    trees: list[str] | None = None
    xrefs: list[str] | None = None
    definition: str | None = None
    definitions: dict[str, str] | None = None


def read(path: str) -> Iterator[Entity]:
    for number, line in numbered_lines(path):
        record = parse_record(line, _Entity, f"{path}, line {number}", '{"id": "C1", "name": "aspirin"}')
        yield Entity(
            id=record.id,
            names=[record.name, *(record.aliases or [])],
            types=record.types or ([record.type] if record.type else []),
            trees=record.trees or [],
            xrefs=record.xrefs or [],
            definitions=record.definitions or ({"table": record.definition} if record.definition else {}),
        )
