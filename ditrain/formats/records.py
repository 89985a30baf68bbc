"""Lines of JSON, checked against a type, for documents and vocabularies alike."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ditrain.errors import InputError


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


R = TypeVar("R", bound=Record)


def parse_record(given: str | dict[str, object], kind: type[R], place: str, example: str) -> R:
    try:
        return kind.model_validate_json(given) if isinstance(given, str) else kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        field = "".join(f"{part}: " for part in problem["loc"])
        cause = "a JSON array, not JSON Lines" if str(given).startswith("[") else field + problem["msg"]
        raise InputError(f"{place}: {cause}. Each must be one whole record, like {example}.") from None
