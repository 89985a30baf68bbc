"""`match`, `annotate` and `link` on files of the user's choosing, outside any run."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from ditrain import BUILT_IN_MODEL, listing, storage
from ditrain.artifacts import read_config
from ditrain.corpus.shards import other_shards, plan_shards, read_shards
from ditrain.errors import InputError
from ditrain.formats.reading import reader_for
from ditrain.formats.writing import format_for, is_dataset, write_file
from ditrain.matching.matcher import compile_matcher
from ditrain.settings.inputs import MatchSettings, VocabularySettings
from ditrain.settings.recipe import Resources
from ditrain.vocabulary.reading import read_vocabulary
from jobs.match import matching
from jobs.model import annotating
from jobs.runtime import session
from jobs.runtime.datasets import Pass, build
from jobs.runtime.inputs import files_of
from jobs.runtime.outputs import check_apart, check_shared, claimed, replacing, target_of
from jobs.runtime.progress import bar, console, duration
from jobs.runtime.stages import key_of

# Ray and its workers take some fifteen seconds to start, which pays from about this many characters.
_NAMES_ALONE, _STUDENT_ALONE, _NETWORK_ALONE = 150e6, 30e6, 4e6
_MATCHERS_KEPT = 4


@dataclass(frozen=True)
class Job:
    inputs: list[str]
    out: str
    format: str | None
    overwrite: bool


def match_files(job: Job, vocabulary: VocabularySettings, settings: MatchSettings) -> None:
    key = key_of(vocabulary, settings)

    def prepare(work_folder: str) -> Pass:
        compiled = _cached_matcher(key, vocabulary, settings)
        if not session.on_cluster():
            return matching(key, str(compiled))
        with storage.new_files(shared := f"{work_folder}/_matcher") as draft:
            storage.copy_folder(compiled, draft / key)
        return matching(key, f"{shared}/{key}")

    with files_of(job.inputs) as files:
        _process(job, files, prepare, _NAMES_ALONE, vocabulary.files)


def annotate_files(job: Job, model: str | None, *, link_only: bool = False, teacher: bool = False) -> None:
    folder = storage.absolute(model or BUILT_IN_MODEL)
    record = read_config(storage.local(folder), "model")
    if link_only and not record["links"]:
        raise InputError(f"{folder} cannot link. Train a linker with `ditrain run link vocabulary=FILE`.")
    work = annotating(record["key"], folder, link_only=link_only, teacher=teacher)
    with files_of(job.inputs) as files:
        alone = _NETWORK_ALONE if work.gpu else _NAMES_ALONE if link_only else _STUDENT_ALONE
        _process(job, files, lambda _: work, alone, [])


def _cached_matcher(key: str, vocabulary: VocabularySettings, settings: MatchSettings) -> Path:
    folder = storage.cache_folder() / "matchers" / key
    with storage.cached(folder) as draft:
        if draft:
            with bar("compiling the dictionary"):
                compile_matcher(read_vocabulary(vocabulary), settings, draft)
    folder.touch()
    others = sorted((path for path in folder.parent.iterdir() if not path.suffix), key=lambda p: -p.stat().st_mtime)
    for old in others[_MATCHERS_KEPT:]:
        storage.remove(str(old))
    return folder


def _process(job: Job, files: list[str], prepare: Callable[[str], Pass], alone: float, other_inputs: list[str]) -> None:
    format, out = format_for(job.out, job.format), target_of(job.out)
    check_apart(out, files + listing.expand(other_inputs))
    storage.each(reader_for, files)
    direct = format == "parquet" and is_dataset(out)
    with claimed(out, "dataset") if direct else _parts_for(out, format, job.overwrite) as folder:
        if direct and not job.overwrite and (others := other_shards(folder, plan_shards(files, folder, ""))):
            raise InputError(
                f"{out} holds the results of {len(others)} other inputs, such as {others[0]}. To add to it, list the "
                "earlier inputs too: they are not done again. To replace it, add --overwrite."
            )
        if direct and not job.overwrite and "-" in job.inputs and storage.exists(f"{folder}/stdin.parquet"):
            raise InputError(f"{out} holds the results of earlier standard input. Give another --out, or --overwrite.")
        check_shared(folder, files)
        work = prepare(folder)
        dataset = build(work, files, folder, Resources(), ray_from=alone)
        if work.name == "link" and not any(document.mentions for document in read_shards(dataset.shards)):
            console.print("The input has no mentions to link. A list of names needs the header 'mention'.")
        if not direct:
            write_file(read_shards(dataset.shards), out, format)
    if not dataset.summary["documents"]:
        console.print(f"There are no documents in {', '.join(job.inputs)}.")
    if out != "-":
        took = "already done" if dataset.cached else duration(dataset.seconds)
        console.print(f"✓ {work.name}: {dataset.summary['documents']:,} documents, {took}: {out}")


@contextmanager
def _parts_for(out: str, format: str, overwrite: bool) -> Iterator[str]:
    """A folder for the shards that one file is made from. After a failure it stays, for the rerun."""
    if out == "-":
        with tempfile.TemporaryDirectory(prefix="ditrain-") as folder:
            yield folder
        return
    if format != "brat" and storage.is_folder(out):
        raise InputError(f"{out} is a folder, and only Parquet and brat are written to one. Give --out a file name.")
    if (
        format == "brat"
        and storage.exists(out)
        and not (storage.is_folder(out) and (overwrite or not storage.children(out)))
    ):
        raise InputError(f"{out} exists, and brat's files may have been edited. Give a new folder, or --overwrite.")
    parent, _, name = out.rpartition("/")
    with nullcontext() if format == "brat" else replacing(out, overwrite):
        with claimed(f"{parent}/.{name}.parts", "dataset") as folder:
            yield folder
        storage.remove(folder)
