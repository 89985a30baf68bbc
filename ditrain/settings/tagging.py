"""The stages that make a tagger."""

from typing import Annotated, Literal

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from ditrain.settings.fields import (
    CHARACTERS,
    GLOVE,
    Embeddings,
    Location,
    Locations,
    Settings,
    Share,
    TrainingSettings,
)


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


class DistillSettings(TrainingSettings):
    documents: PositiveInt = 20_000
    """The most documents for the teacher to label. More bring the student closer to it."""
    min_documents: PositiveInt = 5000
    """A smaller corpus is too little to learn from and quick to annotate, so the model keeps its teacher alone."""
    width: PositiveInt = 96
    """Of each convolution."""
    buckets: PositiveInt = 131_072
    """Rows in the table of hashed words and n-grams. Each takes 96 bytes."""
    epochs: PositiveFloat = 2
    """Passes over the sentences."""
    min_batches: PositiveInt = 300
    """A small corpus is gone over until this many batches are done."""
    learning_rate: PositiveFloat = 5e-3
    """The peak, for Muon on the matrices and AdamW on the rest."""
