"""`new-names`: a table of the names that were found and that the vocabulary lacks, to edit and use as a dictionary."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import compress

from ditrain import storage
from ditrain.corpus.new_names import NewName, new_names
from ditrain.documents import Document, Mention, batched
from ditrain.errors import InputError
from ditrain.formats.reading import read_files
from ditrain.formats.streams import suffix
from ditrain.formats.tsv import write_rows
from ditrain.formats.writing import new_text
from ditrain.matching.matcher import Matcher
from ditrain.model import Model
from ditrain.text.keys import keys_of
from ditrain.text.sentences import with_sentences
from jobs.runtime.inputs import files_of
from jobs.runtime.outputs import check_apart, replacing, target_of
from jobs.runtime.progress import bar, console

_COLUMNS = (
    "name",
    "id",
    "type",
    "synonyms",
    "mentions",
    "documents",
    "pmids",
    "example",
    "nearest",
    "nearest name",
    "nearest score",
)


def write_new_names(inputs: list[str], folder: str, out: str, least: int, overwrite: bool) -> None:
    if out != "-" and suffix(out) not in ("tsv", "csv"):
        raise InputError(f"New names are written as a table. Give --out a .tsv or .csv file in place of {out}.")
    model, out = Model.load(folder), target_of(out)
    with files_of(inputs) as files, nullcontext() if out == "-" else replacing(out, overwrite):
        check_apart(out, files)
        with bar("counting names"):
            found = new_names(read_files(files), _listed(model, folder))
        kept = [new for new in found if new.documents >= least]
        with new_text(out) as file:
            write_rows(_COLUMNS, _rows(kept, model), file, "," if suffix(out) == "csv" else "\t")
    console.print(f"✓ new-names: {len(kept):,} of {len(found):,} names are in {least} or more documents: {out}")


def _listed(model: Model, folder: str) -> Callable[[list[str]], Iterable[str]]:
    if storage.exists(dictionary := f"{storage.absolute(folder)}/matcher"):
        return Matcher(storage.local(dictionary)).listed
    if not model.links:
        raise InputError(f"{folder} holds no vocabulary to tell new names by. Give a model that a recipe trained.")
    return lambda names: compress(names, model.linker.scorer.lists(keys_of(names)))


def _rows(found: list[NewName], model: Model) -> Iterator[tuple[object, ...]]:
    for new, nearest in zip(found, _nearest(found, model), strict=True):
        others = "|".join(spelling for spelling in new.spellings if spelling != new.name)
        example = " ".join(new.example.split())
        yield new.name, "", new.type, others, new.mentions, new.documents, " ".join(new.ids), example, *nearest


def _nearest(found: list[NewName], model: Model) -> Iterator[tuple[object, ...]]:
    alone = (Document("", new.name, mentions=[Mention(0, len(new.name), new.name, new.type)]) for new in found)
    for batch in batched(alone, 50_000):
        for best in model.linker.candidates(with_sentences(batch), 1) if model.links else [[]] * len(batch):
            yield best[0][:3] if best else ("", "", "")
