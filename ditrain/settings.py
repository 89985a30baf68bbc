"""Every setting, typed once. Recipes, `key=value` overrides and the reference page all come from here."""

import re
from typing import Annotated, Any, Literal, Self, get_args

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
from pydantic.fields import FieldInfo

from ditrain import storage

CHARACTERS, SUBWORDS, GLOVE = "characters", "subwords:", "glove"
FLAIR, VECTORS = "flair:", "glove:"
PAPER_SOURCES = ("mesh", "wikipedia")
HIDE_TESTS = ("hidden-names", "all-names")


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
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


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


class VocabularySettings(FromFiles):
    branches: Branches = []
    """Keep entities under these MeSH tree numbers, such as `D02` or `D12.125`."""
    exclude_branches: Branches = []
    """Drop entities under these tree numbers, even if under a kept one too. A model never tags their names.
    `A+B` is what lies under both."""
    types: Words = []
    """Keep entities of these types. A UMLS type, such as `T103`, takes in those under it."""
    sources: Words = []
    """Keep the UMLS concepts that one of these sources has, such as `MSH` or `RXNORM`."""
    definitions: Locations = []
    """Vocabularies that only lend their definitions, to the entities that have their ids or refer to them."""
    label: str | None = None
    """Give every entity this type."""

    @property
    def beside(self) -> list[str]:
        return self.definitions


class MatchSettings(Settings):
    abbreviations: bool = True
    """Carry each abbreviation that a document defines through that document."""
    exclude: Words = []
    """Names never to match, in any case, singular or plural."""
    patterns: Annotated[dict[str, Annotated[str, AfterValidator(_regex)]], BeforeValidator(_mapped)] = {}
    """A regular expression by type, for mentions that no vocabulary lists, such as formulas."""


class TrainingSettings(Settings):
    seed: NonNegativeInt = 0
    """The same seed gives the same model on the same CPU."""
    workers: PositiveInt = 1
    """Data-parallel workers for each model. Each takes its own batch."""


class PretrainSettings(TrainingSettings):
    documents: PositiveInt = 500_000
    """The most documents to draw from the corpus."""
    characters: PositiveInt = 25_000_000
    """Characters that each direction reads, going over the documents again if need be."""
    hidden: PositiveInt = 256
    """Width of each direction's LSTM."""
    window: PositiveInt = 128
    """Characters in a training sequence."""
    batch: PositiveInt = 48
    """Sequences in a batch."""
    learning_rate: PositiveFloat = 1.5e-2
    """The peak, for Muon on the LSTM and AdamW on the rest."""


class GloveSettings(Settings):
    width: PositiveInt = 100
    """Numbers in a word's vector."""
    window: PositiveInt = 5
    """Tokens on each side of a word that count as its neighbours."""
    words: PositiveInt = 200_000
    """The most words to keep, commonest first."""
    min_count: PositiveInt = 3
    """A rarer word has no vector."""
    sweeps: PositiveInt = 10
    """Least-squares solves, for the word vectors and the context vectors in turn."""
    seed: NonNegativeInt = 0
    """The same seed gives the same vectors on the same CPU."""


class TrainSettings(TrainingSettings):
    embeddings: Annotated[Embeddings, Field(min_length=1)] = [CHARACTERS, GLOVE]
    """What to stack. Learnt from the corpus: `characters`, `subwords:N`, `glove`. Ready-made: `glove:FILE`,
    `flair:NAME`, a Hugging Face encoder's name or folder, or a ditrain model's folder for all of its own."""
    method: Literal["crf", "tie-or-break", "dictionary"] = "crf"
    """A BiLSTM with a CRF or with AutoNER's scheme; or no network, so that the model tags its matches alone."""
    start_from: Location | None = None
    """A model folder. Its tagger is trained further, and its embeddings, width and method stay."""
    documents: PositiveInt = 20_000
    """The most documents to draw from the corpus."""
    unsure: Locations = []
    """Lists of phrases that may or may not be mentions. Their tokens may take any label, as in the fuzzy CRF."""
    swaps: Share = 1
    """The share of sentences with a match that are seen again with other names from the vocabulary swapped in."""
    keep_dictionary: bool = True
    """A label-free or continued model adds the dictionary's matches to its own, and drops excluded names."""
    join_parts: bool = False
    """Such a model makes one mention of `diclofenac sodium`, and with `keep_dictionary` of `breast and
    ovarian cancer`. With `whole_document`, it takes the code in `tacrolimus (FK 506)` for a second name."""
    whole_document: bool = True
    """The model repeats the names that it is sure of, and carries abbreviations, through each document."""
    hidden: PositiveInt = 128
    """Width of each direction's LSTM."""
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.15
    """On the features and on the LSTM's output."""
    epochs: PositiveFloat = 1
    """Passes over the sentences."""
    min_batches: PositiveInt = 300
    """A small corpus is gone over until this many batches are done."""
    batch_tokens: PositiveInt = 1500
    """Tokens in a batch, padding included."""
    learning_rate: PositiveFloat = 5e-3
    """The peak, for Muon on the matrices and AdamW on the rest."""


class DenoiseSettings(Settings):
    method: Literal["doubt", "filter"] = "doubt"
    """`doubt` takes the label O from words that look like names. `filter`, the paper's, drops whole sentences."""
    folds: Annotated[int, Field(ge=2)] = 4
    """Fold taggers. They are built as `train` says, and train at the same time."""
    epochs: PositiveFloat = 0.25
    """Passes of each fold tagger."""


class HideSettings(Settings):
    names: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """The share of the vocabulary's names that the training labels lack."""
    documents: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """The share of `train.documents` that is kept for the two tests."""
    sentences: PositiveInt = 150_000
    """The most sentences to train on. Here and in the tests, one without a match is left out."""
    test_sentences: PositiveInt = 20_000
    """The most sentences in each test."""


class DefineSettings(TrainingSettings):
    model: ModelName = "facebook/bart-base"
    """The BART model to fine-tune."""
    sources: tuple[str, str] = PAPER_SOURCES
    """Two sources of definitions. A generator is trained from each to the other."""
    from_names: bool = False
    """A third generator defines the entities that have no definition at all, from their names and type."""
    held_out: NonNegativeInt = 200
    """The most pairs, and at most a tenth, to keep out of training and report ROUGE-L on, decoding greedily."""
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
    """The most definitions that each generator writes. Entities with more names come first."""


class LinkerSettings(Settings):
    encoder: ModelName | None = None
    """A Hugging Face encoder, for the classifier and definition scores. Without one, only names count."""
    score_def: Literal["bilinear", "none", "mesh", "both", "filled", "separate"] = "bilinear"
    """How definitions are scored: against the mention, not at all, or in one of the second paper's four forms."""
    whole_encoders: bool = False
    """Those four forms train a whole encoder for each source, and not only a top layer. For GPUs."""
    other_names: bool = True
    """Also look a mention up by its long form, with another ending, and by what else its document calls it."""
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
    objective: Literal["f1", "accuracy"] = "f1"
    """For `accuracy`, the linker gives its best candidate however poor, and NIL only where it has none."""
    trials: PositiveInt = 12
    """Settings of the combiner for Optuna to try on the dev mentions."""
    seed: NonNegativeInt = 0
    """The same seed gives the same search."""


class GoldSettings(FromFiles):
    ids: Location | None = None
    """A file of document ids, one a line: use only those documents."""
    type: str | None = None
    """Use only mentions of this type."""
    as_medlinker: bool = False
    """Also count links as MedLinker's scorer does, and both ways for the concepts that have a definition."""

    @property
    def beside(self) -> list[str]:
        return [self.ids] if self.ids else []


class Gold(Settings):
    train: GoldSettings
    """Trains the linker, and the tagger in place of dictionary matches."""
    dev: GoldSettings | None = None
    """Chooses the linker's combiner. Without it, only the tagger learns from the gold."""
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


class Row(Settings):
    set: dict[str, Any] = {}
    """The settings in which this row differs from the recipe."""
    published: dict[str, float] = {}
    """Figures to print under the row's own, by column."""


class Comparison(Settings):
    columns: dict[str, str] = Field(min_length=1)
    """By heading, a score such as `test/span/f1`, or a stage's figure such as `train/seconds`."""
    rows: dict[str, Row] = Field(min_length=1)
    """By name: `set` has the settings that the row changes, and `published` has figures by column."""
    significance: Annotated[str, Field(pattern=r"^[^/]+/(span|typed|unseen|(defined )?(linked|medlinker))$")] | None = (
        None
    )
    """A measure such as `test/span`. Adds the p-value of each row's F1 against the first row's, on the first seed."""
    seeds: Annotated[list[NonNegativeInt], BeforeValidator(_listed)] = []
    """Each row runs once for each, as `train.seed`."""

    @model_validator(mode="after")
    def _publishes_its_columns(self) -> Self:
        if stray := [heading for row in self.rows.values() for heading in row.published if heading not in self.columns]:
            raise ValueError(f"A row's published figure {stray[0]!r} has no column. Use: {', '.join(self.columns)}")
        return self


class Recipe(Settings):
    corpus: Locations = []
    """Raw text to train on: files, folders or wildcards. Any labels in it are ignored."""
    vocabulary: VocabularySettings
    """The dictionary to match and the concepts to link to."""
    gold: Gold | None = None
    """Labelled documents to train on. Without them the run is label-free."""
    match: MatchSettings = MatchSettings()
    pretrain: PretrainSettings = PretrainSettings()
    glove: GloveSettings = GloveSettings()
    denoise: DenoiseSettings | None = DenoiseSettings()
    """`null` trains on the matches as they are. Gold labels are never filtered."""
    train: TrainSettings = TrainSettings()
    define: DefineSettings | None = None
    """Generates missing definitions, if present. `{}` takes the defaults."""
    linker: LinkerSettings | None = LinkerSettings()
    """`null` makes a model that only tags."""
    tune: TuneSettings = TuneSettings()
    annotate: Locations | None = None
    """Documents to annotate. By default the corpus; `[]` for none."""
    evaluate: dict[str, GoldSettings] = {}
    """Gold documents to score, by name."""
    hold_out: bool = True
    """Keeps the documents of `evaluate` and `gold.dev` out of training. `false` is for protocols that read them."""
    hide: HideSettings | None = None
    """Adds two tests that need no gold: `hidden-names`, labelled with names that training lacks, and `all-names`."""
    compare: Comparison | None = None
    """Runs the recipe in several ways and prints one table, if present. Nothing is annotated."""
    resources: Resources = Resources()

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        learns_from_text = not self.tagger_gold or any(map(is_own_embedding, self.embeddings))
        if not self.corpus and learns_from_text and self.train.method != "dictionary":
            raise ValueError("there is no text to train on. Add corpus=PATH: Medline files or other documents")
        return self

    @model_validator(mode="after")
    def _has_one_source_of_labels(self) -> Self:
        if self.tagger_gold and self.hide:
            raise ValueError("hide is for labels from a dictionary. Drop it, or set gold.tagger=false")
        if self.tagger_gold and self.train.unsure:
            raise ValueError("train.unsure would erase gold labels. Drop it, or set gold.tagger=false")
        if self.gold and not self.gold.dev and (not self.tagger_gold or (self.linker and self.linker.encoder)):
            raise ValueError("the linker needs gold.dev to learn from gold. Add gold.dev=PATH")
        return self

    @model_validator(mode="after")
    def _can_score_definitions(self) -> Self:
        form = self.linker.score_def if self.linker else "none"
        if form not in ("bilinear", "none") and not (self.gold and self.linker and self.linker.encoder):
            raise ValueError(f"linker.score_def={form} learns from gold, with an encoder. Add gold and linker.encoder")
        if form in ("filled", "separate") and not self.define:
            raise ValueError(f"linker.score_def={form} needs generated definitions. Add define={{}}")
        return self

    @model_validator(mode="after")
    def _has_what_it_compares(self) -> Self:
        tests = {*self.evaluate, *(HIDE_TESTS if self.hide else ())}
        paths = [*self.compare.columns.values(), f"{self.compare.significance}/f1"] if self.compare else []
        for path in paths:
            if path.count("/") == 2 and (test := path.partition("/")[0]) not in tests:
                raise ValueError(f"its table needs a gold set named {test}. Add evaluate.{test}=PATH")
        return self

    @property
    def embeddings(self) -> list[str]:
        return [self.train.start_from] if self.train.start_from else self.train.embeddings

    @property
    def to_annotate(self) -> list[str]:
        return [] if self.compare else self.corpus if self.annotate is None else self.annotate

    @property
    def gold_sets(self) -> list[GoldSettings]:
        """Those to score, then those to train on."""
        return [*self.evaluate.values(), *filter(None, [self.gold.train, self.gold.dev] if self.gold else [])]

    @property
    def tagger_gold(self) -> GoldSettings | None:
        return self.gold.train if self.gold and self.gold.tagger and self.train.method != "dictionary" else None
