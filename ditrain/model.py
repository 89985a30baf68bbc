"""A trained tagger and linker, as users hold them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from ditrain import storage
from ditrain.artifacts import read_config
from ditrain.devices import choose_device, in_halves
from ditrain.documents import MAX_CHARACTERS, Document, batched
from ditrain.errors import InputError
from ditrain.linking.candidates import Candidate
from ditrain.matching.matcher import Matcher
from ditrain.tagging.student import Student
from ditrain.tagging.tagger import Tagger
from ditrain.text.sentences import with_sentences

if TYPE_CHECKING:
    from ditrain.linking.linker import Linker
    from ditrain.tagging.teacher import Teacher


class Model:
    def __init__(self, folder: Path, device: str = "auto", teacher: bool = False) -> None:
        self.record = read_config(folder, "model")
        """How the model was made: its recipe, and each stage's time."""
        self._folder, self._device = folder, choose_device(device)
        self.uses_student = (folder / "student").exists() and not teacher
        self.links: bool = self.record["links"]
        self._linker = None
        if self.links:
            from ditrain.linking.linker import Linker  # a model without one need not wait for SciPy

            self._linker = Linker(folder / "linker", self._device)

    @cached_property
    def _tagger(self) -> Tagger | Matcher:
        settings = self.record["recipe"]["train"]
        if settings.get("method") == "dictionary":
            return Matcher(self._folder / "matcher")
        labeller = Student.load(self._folder / "student").to(self._device) if self.uses_student else self._teacher
        dictionary = Matcher(self._folder / "matcher") if (self._folder / "matcher").exists() else None
        return Tagger(labeller, dictionary, settings.get("whole_document", True), self.record.get("joins", False))

    @cached_property
    def _teacher(self) -> "Teacher":
        from ditrain.tagging.teacher import Teacher

        if not (self._folder / "tagger").exists():
            raise InputError(f"{self._folder} has no teacher. Give the model of a run that trained a network.")
        return Teacher.load(self._folder, self._device)

    @classmethod
    def load(cls, folder: str, device: str = "auto", teacher: bool = False) -> "Model":
        return cls(storage.local(storage.absolute(folder)), device, teacher)

    @overload
    def annotate(self, texts: str | Document) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def annotate(self, texts: Iterable[str | Document]) -> Iterator[Document]: ...
    def annotate(self, texts: str | Document | Iterable[str | Document]) -> Document | Iterator[Document]:
        """Finds and links the mentions in one text, or lazily in each of many, which is much faster."""
        return _apply(self.annotate_batch, texts)

    @overload
    def link(self, documents: str | Document) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def link(self, documents: Iterable[str | Document]) -> Iterator[Document]: ...
    def link(self, documents: str | Document | Iterable[str | Document]) -> Document | Iterator[Document]:
        """Links the mentions that the documents already have. A string is taken as one whole mention."""
        return _apply(self.link_batch, documents, whole=True)

    def candidates(self, document: str | Document, count: int = 5) -> list[list[Candidate]]:
        """For each of the document's mentions, its likeliest concepts, each with its component scores."""
        return self.linker.candidates(with_sentences([_document(0, document, whole=True)]), count)

    def to_flair(self) -> Any:
        """The network alone, as a flair `SequenceTagger`."""
        from ditrain.tagging.flair_tagger import sequence_tagger

        return sequence_tagger(self._teacher.embeddings, self._teacher.network)

    def annotate_batch(self, documents: Sequence[Document]) -> list[Document]:
        tagged = self.tag_batch(documents)
        return _fitted(partial(self.linker, trust_given=True), tagged) if self.links else tagged

    def tag_batch(self, documents: Sequence[Document]) -> list[Document]:
        return _fitted(self._tagger, documents)

    def link_batch(self, documents: Sequence[Document]) -> list[Document]:
        return _fitted(self.linker, with_sentences(documents))

    @property
    def linker(self) -> "Linker":
        if not self._linker:
            raise InputError(f"{self._folder} cannot link. Train it with a linker, on a vocabulary with an id column.")
        return self._linker


def _fitted(work: Callable[[Sequence[Document]], list[Document]], documents: Sequence[Document]) -> list[Document]:
    return [document for part in in_halves(work, documents) for document in part]


def _apply(
    work: Callable[[Sequence[Document]], list[Document]],
    given: str | Document | Iterable[str | Document],
    whole: bool = False,
) -> Document | Iterator[Document]:
    if isinstance(given, Mapping) or hasattr(given, "columns"):  # going over either would give its headings
        raise InputError(f"This is a whole {type(given).__name__}. Give its column of texts.")
    if isinstance(given, str) or not isinstance(given, Iterable):
        return work([_document(0, given, whole)])[0]
    documents = (_document(number, item, whole) for number, item in enumerate(given))
    return (document for batch in batched(documents) for document in work(batch))


def _document(number: int, item: str | Document, whole: bool) -> Document:
    if not isinstance(item, str | Document):
        raise InputError(f"Text {number} is a {type(item).__name__}. Give a str or a Document.")
    document = Document(str(number), item) if isinstance(item, str) else item
    if whole and isinstance(item, str):
        document.mentions = [document.mention(0, len(item))]
    if len(document.text) > MAX_CHARACTERS:
        raise InputError(f"Document {document.id} is over the limit of {MAX_CHARACTERS:,} characters. Split it.")
    return document
