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

CHARACTERS, FLAIR = "characters", "flair:"


class Anchored(str):
    """A recipe's text, which remembers the folder that it is relative to should it be a path."""

    base = ""


def _absolute(value: object) -> object:
    return storage.absolute(value, getattr(value, "base", "")) if isinstance(value, str) else value


def _model(value: object) -> object:
    """Workers run in other folders, so a model on disk needs its absolute path."""
    if not isinstance(value, str) or "/" not in value:
        return value
    prefix = FLAIR if value.startswith(FLAIR) else ""
    path = storage.absolute(value.removeprefix(prefix), getattr(value, "base", ""))
    return prefix + path if storage.exists(path) else value


def _listed(value: object) -> object:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _branches(given: list[str]) -> list[str]:
    return [branch.strip().upper() for item in given for branch in item.split(",") if branch.strip()]


def _regex(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None


Location = Annotated[str, BeforeValidator(_absolute)]
Locations = Annotated[list[Location], BeforeValidator(_listed)]
ModelName = Annotated[str, BeforeValidator(_model)]
Words = Annotated[list[str], BeforeValidator(_listed)]
Branches = Annotated[Words, AfterValidator(_branches)]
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
    """Drop entities under these tree numbers, even if under a kept one too. A model never tags their names."""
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


class TrainSettings(TrainingSettings):
    embeddings: Annotated[list[ModelName], BeforeValidator(_listed), Field(min_length=1)] = [CHARACTERS]
    """What to stack: `characters` (from `pretrain`), `flair:NAME`, or a Hugging Face encoder's name or folder."""
    documents: PositiveInt = 20_000
    """The most documents to draw from the corpus."""
    swaps: Share = 1
    """The share of sentences with a match that are seen again with other names from the vocabulary swapped in."""
    keep_dictionary: bool = True
    """A label-free model adds the dictionary's matches to its network's, and drops names that the recipe excludes."""
    hidden: PositiveInt = 256
    """Width of each direction's LSTM."""
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.15
    """On the features and on the LSTM's output."""
    epochs: PositiveFloat = 1
    """Passes over the sentences."""
    min_batches: PositiveInt = 300
    """A small corpus is gone over until this many batches are done."""
    batch_tokens: PositiveInt = 1500
    """Tokens in a batch, padding included."""
    learning_rate: PositiveFloat = 2e-3
    """The peak, for AdamW."""


class DenoiseSettings(Settings):
    folds: Annotated[int, Field(ge=2)] = 4
    """Fold taggers. They are built as `train` says, and train at the same time."""
    epochs: PositiveFloat = 0.5
    """Passes of each fold tagger."""


class DefineSettings(TrainingSettings):
    model: ModelName = "facebook/bart-base"
    """The BART model to fine-tune."""
    sources: tuple[str, str] = ("mesh", "wikipedia")
    """Two sources of definitions. A generator is trained from each to the other."""
    examples: PositiveInt = 20_000
    """Pairs that each generator reads, going over them again if need be."""
    batch: PositiveInt = 16
    """Pairs in a batch."""
    learning_rate: PositiveFloat = 1e-4
    """The peak, for AdamW."""
    max_tokens: PositiveInt = 64
    """Definitions are cut to this many subwords, in and out."""
    beams: PositiveInt = 1
    """Beam width in generation."""
    limit: PositiveInt | None = None
    """The most definitions to generate in each direction. Entities with more names come first."""


class LinkerSettings(Settings):
    encoder: ModelName | None = None
    """A Hugging Face encoder, for the classifier and definition scores. Without one, only names count."""
    candidates: Annotated[int, Field(ge=4, le=256)] = 32
    """Concepts scored for each mention."""
    folds: Annotated[int, Field(ge=2)] = 4
    """The combiner learns from scores made by models that did not see the mention's fold."""
    epochs: PositiveInt = 8
    """Passes of the classifier and the definition scorer."""
    names: PositiveInt = 20_000
    """Without gold labels, how many of the vocabulary's names to practise on."""
    seed: NonNegativeInt = 0
    """The same seed gives the same model on the same CPU."""


class TuneSettings(Settings):
    combiner: Literal["learned", "max"] = "learned"
    """A small network over all scores, or the paper's maximum of string, classifier and definition score."""
    trials: PositiveInt = 12
    """Settings of the combiner for Optuna to try on the dev mentions."""
    seed: NonNegativeInt = 0
    """The same seed gives the same search."""


class GoldSettings(FromFiles):
    ids: Location | None = None
    """A file of document ids, one a line: use only those documents."""
    type: str | None = None
    """Use only mentions of this type."""


class Gold(Settings):
    train: GoldSettings
    """Trains the linker, and the tagger in place of dictionary matches."""
    dev: GoldSettings
    """Chooses the linker's combiner."""
    tagger: bool = True
    """`false` uses the gold for the linker alone, and trains the tagger from the dictionary."""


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
    """The dictionary to match and the concepts to link to."""
    gold: Gold | None = None
    """Labelled documents to train on. Without them the run is label-free."""
    match: MatchSettings = MatchSettings()
    pretrain: PretrainSettings = PretrainSettings()
    denoise: DenoiseSettings | None = DenoiseSettings()
    """`null` trains on the matches as they are. Gold labels are never filtered."""
    train: TrainSettings = TrainSettings()
    define: DefineSettings | None = None
    """Generates missing definitions, if present. `{}` takes the defaults."""
    linker: LinkerSettings = LinkerSettings()
    tune: TuneSettings = TuneSettings()
    annotate: Locations | None = None
    """Documents to annotate. By default the corpus; `[]` for none."""
    evaluate: dict[str, GoldSettings] = {}
    """Gold documents to score, by name. They are kept out of the corpus in training."""
    resources: Resources = Resources()

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if not self.corpus and (not self.tagger_gold or CHARACTERS in self.train.embeddings):
            raise ValueError("there is no text to train on. Add corpus=PATH: Medline files or other documents")
        return self

    @property
    def to_annotate(self) -> list[str]:
        return self.corpus if self.annotate is None else self.annotate

    @property
    def gold_sets(self) -> list[GoldSettings]:
        """Those to score, then those to train on."""
        return [*self.evaluate.values(), *([self.gold.train, self.gold.dev] if self.gold else [])]

    @property
    def tagger_gold(self) -> GoldSettings | None:
        return self.gold.train if self.gold and self.gold.tagger else None
