"""Every setting, typed once. Recipes, `key=value` overrides and the reference page all come from here."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from ditrain import storage


class Anchored(str):
    """A recipe's text, which remembers the folder that it is relative to should it be a path."""

    base = ""


def _absolute(value: object) -> object:
    return storage.absolute(value, getattr(value, "base", "")) if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _regex(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None


Location = Annotated[str, BeforeValidator(_absolute)]
Locations = Annotated[list[Location], BeforeValidator(_listed)]
Words = Annotated[list[str], BeforeValidator(_listed)]
Branches = Annotated[list[Annotated[str, AfterValidator(str.upper)]], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


class FromFiles(Settings):
    files: Locations = Field(min_length=1)
    """Files, folders or wildcards. A path in place of the whole section means this."""

    @model_validator(mode="before")
    @classmethod
    def _from_paths(cls, value: Any) -> Any:
        return {"files": value} if isinstance(value, str | list) else value


class VocabularySettings(FromFiles):
    branches: Branches = []
    """Keep entities under these MeSH tree numbers, such as `D02` or `D12.125`."""
    exclude_branches: Branches = []
    """Drop entities under these tree numbers, even if they are under a kept one too."""
    types: Words = []
    """Keep entities of these types."""
    label: str | None = None
    """Give every entity this type."""


class MatchSettings(Settings):
    abbreviations: bool = True
    """Carry each abbreviation that a document defines through that document."""
    exclude: Words = []
    """Names never to match, in any case, singular or plural."""
    patterns: dict[str, Annotated[str, AfterValidator(_regex)]] = {}
    """A regular expression by type, for mentions that no vocabulary lists, such as formulas."""
