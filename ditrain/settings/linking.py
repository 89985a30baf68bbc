"""The stages that make a linker."""

from typing import Annotated, Literal

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from ditrain.settings.fields import ModelName, Settings, TrainingSettings

PAPER_SOURCES = ("mesh", "wikipedia")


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
    layers: PositiveInt | None = None
    """Train only this many of the last layers, which takes a CPU less than half as long. By default, all."""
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
    names_limit: PositiveInt | None = None
    """In place of `limit`, for the generator that reads names."""


class LinkerSettings(Settings):
    encoder: ModelName | None = None
    """A Hugging Face encoder, for the classifier and definition scores. Without one, only names count."""
    score_def: Literal["bilinear", "real", "none", "mesh", "both", "filled", "separate"] = "bilinear"
    """How definitions are scored: against the mention; the same without generated ones; not at all; or in one of the
    second paper's four forms."""
    whole_encoders: bool = False
    """Those four forms train a whole encoder for each source, and not only a top layer. For GPUs."""
    other_names: bool = True
    """Also look a mention up by its long form, with another ending, by what else its document calls it, and by the
    parts of `breast and ovarian cancer`. A name has one concept throughout its document."""
    name_encoder: bool = True
    """Learn vectors for names from the vocabulary's synonyms, and find candidates by those too."""
    candidates: Annotated[int, Field(ge=4, le=256)] = 32
    """Concepts scored for each mention."""
    folds: Annotated[int, Field(ge=2)] = 4
    """The combiner learns from scores made by models that did not see the mention's fold."""
    epochs: PositiveInt = 8
    """Passes of the classifier and the definition scorer."""
    documents: NonNegativeInt = 200_000
    """The most documents of the corpus, if there is one, whose matches tell which concepts are common and their
    short names."""
    names: PositiveInt = 20_000
    """Without gold labels, how many of the vocabulary's names to practise on."""
    seed: NonNegativeInt = 0
    """The same seed gives the same model on the same CPU."""

    @property
    def as_published(self) -> bool:
        return self.score_def not in ("bilinear", "real", "none")


class TuneSettings(Settings):
    combiner: Literal["learned", "max"] = "learned"
    """A small network over all scores, or the paper's maximum of string, classifier and definition score."""
    objective: Literal["f1", "accuracy"] = "f1"
    """For `accuracy`, the linker gives its best candidate however poor, and NIL only where it has none."""
    trials: PositiveInt = 12
    """Settings of the combiner for Optuna to try on the dev mentions. A poor one is stopped early."""
    seed: NonNegativeInt = 0
    """The same seed gives the same search."""
