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


class TrainingSettings(Settings):
    seed: NonNegativeInt = 0
    """The same seed gives the same model on the same CPU."""
    workers: PositiveInt = 1
    """Data-parallel workers for each model. Each takes its own batch."""


class PretrainSettings(TrainingSettings):
    documents: PositiveInt = 500_000
    """The most documents to draw from the corpus."""
    characters: PositiveInt = 50_000_000
    """Characters that each direction reads, going over the documents again if need be."""
    hidden: PositiveInt = 512
    """Width of each direction's LSTM."""
    window: PositiveInt = 128
    """Characters in a training sequence."""
    batch: PositiveInt = 48
    """Sequences in a batch."""
    learning_rate: PositiveFloat = 5e-3
    """The peak, for AdamW."""


class GoldSettings(FromFiles):
    ids: Location | None = None
    """A file of document ids, one a line: use only those documents."""
    type: str | None = None
    """Use only mentions of this type."""


class Resources(Settings):
    gpus: NonNegativeInt | None = None
    """The most GPUs to use at once. By default, all that the machine has or the cluster can add."""
    gpus_per_worker: Annotated[float, Field(gt=0, le=1)] = 1
    """Below 1, several folds or actors share a GPU."""
    cpus: PositiveInt | None = None
    """The most cores to use at once. By default, all that the machine has or the cluster can add."""
    cache_gb: NonNegativeFloat = 20
    """Disk for frozen features. If they need more, they are computed for each batch instead."""


class Recipe(Settings):
    corpus: Locations = []
    """Raw text to train on: files, folders or wildcards. Any labels in it are ignored."""
    vocabulary: VocabularySettings
    match: MatchSettings = MatchSettings()
    pretrain: PretrainSettings = PretrainSettings()
    evaluate: dict[str, GoldSettings] = {}
    """Gold documents to score, by name. They are kept out of the training text."""
    resources: Resources = Resources()
