"""JSON Lines files whose lines are checked against a type, for documents and vocabularies alike."""

from collections.abc import Iterator
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ditrain.errors import InputError
from ditrain.formats.streams import numbered_lines


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


R = TypeVar("R", bound=Record)


def read_records(path: str, kind: type[R], example: str) -> Iterator[tuple[int, R]]:
    for number, line in numbered_lines(path):
        try:
            yield number, kind.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            field = "".join(f"{part}: " for part in problem["loc"])
            raise InputError(
                f"{path}, line {number}: {field}{problem['msg']}. Each line must be one whole record, like {example}."
            ) from None
