"""The kinds of value and of section that settings are made of."""

import re
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

from ditrain import storage

CHARACTERS, SUBWORDS, GLOVE = "characters", "subwords:", "glove"
FLAIR, VECTORS = "flair:", "glove:"


def is_own_embedding(name: str) -> bool:
    """Whether `pretrain` learns it from the corpus."""
    return name in (CHARACTERS, GLOVE) or name.startswith(SUBWORDS)


def split_prefix(name: str) -> tuple[str, str]:
    prefix = next((prefix for prefix in (FLAIR, VECTORS) if name.startswith(prefix)), "")
    return prefix, name.removeprefix(prefix)


class Anchored(str):
    """A recipe's text, which remembers the folder that it is relative to should it be a path."""

    base = ""


def _absolute(value: object) -> object:
    return storage.absolute(value, getattr(value, "base", "")) if isinstance(value, str) else value


def _model(value: object) -> object:
    """Workers run in other folders, so a model on disk needs its absolute path."""
    if not isinstance(value, str) or not ("/" in value or value.startswith(VECTORS)):
        return value
    prefix, name = split_prefix(value)
    path = storage.absolute(name, getattr(value, "base", ""))
    return prefix + path if prefix == VECTORS or storage.exists(path) else value


def _embedding(name: str) -> str:
    size = name.removeprefix(SUBWORDS)
    if name.startswith(SUBWORDS[:-1]) and not (size.isdecimal() and 100 <= int(size) <= 65_536):
        raise ValueError("Give the number of subwords, from 100 to 65536, as in subwords:1000")
    return name


def _listed(value: object) -> object:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _mapped(value: object) -> object:
    return {} if value is None else value


def _branches(given: list[str]) -> list[str]:
    return [branch.replace(" ", "").strip().upper() for item in given for branch in item.split(",") if branch.strip()]


def _regex(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None


Location = Annotated[str, BeforeValidator(_absolute)]
Locations = Annotated[list[Location], BeforeValidator(_listed)]
ModelName = Annotated[str, BeforeValidator(_model)]
Embeddings = Annotated[list[Annotated[ModelName, AfterValidator(_embedding)]], BeforeValidator(_listed)]
Words = Annotated[list[str], BeforeValidator(_listed)]
Branches = Annotated[Words, AfterValidator(_branches)]
Patterns = Annotated[dict[str, Annotated[str, AfterValidator(_regex)]], BeforeValidator(_mapped)]
Seeds = Annotated[list[NonNegativeInt], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


def lacking(section: str, message: str) -> PydanticCustomError:
    """For a section that needs files and has none. Fetched data may stand in for them."""
    return PydanticCustomError("lacking", "{message}", {"section": section, "message": message})


def section_of(field: FieldInfo) -> type[BaseModel] | None:
    """The settings that a key holds, if it is not a plain value."""
    kinds = [field.annotation, *get_args(field.annotation)]
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)


class FromFiles(Settings):
    files: Locations = Field(min_length=1)
    """Files, folders or wildcards. A path in place of the whole section means this."""

    @model_validator(mode="before")
    @classmethod
    def _from_paths(cls, value: Any) -> Any:
        return {"files": value} if isinstance(value, str | list) else value

    @property
    def beside(self) -> list[str]:
        """The other files that the section names."""
        return []


class TrainingSettings(Settings):
    seed: NonNegativeInt = 0
    """The same seed gives the same model on the same CPU."""
    workers: PositiveInt = 1
    """Data-parallel workers for each model. Each takes its own batch."""
