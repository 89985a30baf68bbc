"""Tests without gold, and tables of runs."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    PositiveInt,
    model_validator,
)

from ditrain.settings.fields import Seeds, Settings

HIDE_TESTS = ("hidden-names", "all-names")


class HideSettings(Settings):
    names: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """The share of the vocabulary's names that the training labels lack."""
    documents: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """The share of `train.documents` that is kept for the two tests."""
    sentences: PositiveInt = 150_000
    """The most sentences to train on. Here and in the tests, one without a match is left out."""
    test_sentences: PositiveInt = 20_000
    """The most sentences in each test."""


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
    seeds: Seeds = []
    """Each row runs once for each, as `train.seed`."""

    @model_validator(mode="after")
    def _publishes_its_columns(self) -> Self:
        if stray := [heading for row in self.rows.values() for heading in row.published if heading not in self.columns]:
            raise ValueError(f"A row's published figure {stray[0]!r} has no column. Use: {', '.join(self.columns)}")
        return self
