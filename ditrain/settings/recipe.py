"""A whole run, and the checks that span its sections."""

from typing import Annotated, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from ditrain.settings.experiments import HIDE_TESTS, Comparison, HideSettings
from ditrain.settings.fields import Locations, Settings, is_own_embedding, lacking
from ditrain.settings.inputs import Gold, GoldSettings, MatchSettings, VocabularySettings
from ditrain.settings.linking import DefineSettings, LinkerSettings, TuneSettings
from ditrain.settings.tagging import DenoiseSettings, DistillSettings, GloveSettings, PretrainSettings, TrainSettings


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
    glove: GloveSettings = GloveSettings()
    denoise: DenoiseSettings | None = DenoiseSettings()
    """`null` trains on the matches as they are. Gold labels are never filtered."""
    train: TrainSettings = TrainSettings()
    distill: DistillSettings | None = DistillSettings()
    """The fast student that the model tags with. `null` leaves it the slow tagger of `train`."""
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
    """Runs the recipe in several ways and prints one table, if present. Nothing is annotated or distilled."""
    resources: Resources = Resources()

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        learns_from_text = not self.tagger_gold or any(map(is_own_embedding, self.embeddings))
        if not self.corpus and learns_from_text and self.train.method != "dictionary":
            raise lacking("corpus", "there is no text to train on. Add corpus=PATH: Medline files or other documents")
        return self

    @model_validator(mode="after")
    def _has_one_source_of_labels(self) -> Self:
        if self.tagger_gold and self.hide:
            raise ValueError("hide is for labels from a dictionary. Drop it, or set gold.tagger=false")
        if self.tagger_gold and self.train.unsure:
            raise ValueError("train.unsure would erase gold labels. Drop it, or set gold.tagger=false")
        if self.gold and not self.gold.dev and (not self.tagger_gold or (self.linker and self.linker.encoder)):
            raise lacking("gold", "the linker needs gold.dev to learn from gold. Add gold.dev=PATH")
        return self

    @model_validator(mode="after")
    def _can_score_definitions(self) -> Self:
        form = self.linker.score_def if self.linker else "none"
        if self.linker and self.linker.as_published and not (self.gold and self.linker.encoder):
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
                raise lacking("evaluate", f"its table needs a gold set named {test}. Add evaluate.{test}=PATH")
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
