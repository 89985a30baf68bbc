"""`match`, `annotate` and `link` on files of the user's choosing, outside any run."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ditrain import storage
from ditrain.artifacts import read_config
from ditrain.corpus.shards import other_shards, plan_shards, read_shards
from ditrain.errors import InputError
from ditrain.formats.reading import document_files, reader_for
from ditrain.formats.writing import format_for, is_dataset, write_file
from ditrain.matching.matcher import compile_matcher
from ditrain.settings.inputs import MatchSettings, VocabularySettings
from ditrain.settings.recipe import Resources
from ditrain.vocabulary.reading import read_vocabulary
from jobs.match import matching
from jobs.model import annotating
from jobs.runtime import session
from jobs.runtime.datasets import Pass, build
from jobs.runtime.outputs import check_shared, claimed, replacing
from jobs.runtime.progress import bar, console, duration
from jobs.runtime.stages import key_of

# Ray takes some ten seconds to start. One process gets through about this many bytes in twice that.
_MATCH_ALONE, _MODEL_ALONE = 150 << 20, 2 << 20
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

    _process(job, prepare, _MATCH_ALONE, vocabulary.files)


def annotate_files(job: Job, model: str, link_only: bool) -> None:
    folder = storage.absolute(model)
    key = read_config(storage.local(folder), "model")["key"]
    _process(job, lambda _: annotating(key, folder, link_only=link_only), _MODEL_ALONE, [])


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


def _process(job: Job, prepare: Callable[[str], Pass], alone: int, other_inputs: list[str]) -> None:
    files, format = document_files(map(storage.absolute, job.inputs)), format_for(job.out, job.format)
    out = _target(job.out)
    for file in files + storage.expand(other_inputs):
        if f"{_target(file)}/".startswith(f"{out}/"):
            raise InputError(f"The output would replace the input {file}. Give another --out.")
    for file in files:
        reader_for(file)
    direct = format == "parquet" and is_dataset(out)
    with claimed(out, "dataset") if direct else _parts_for(out, job.overwrite) as folder:
        if direct and not job.overwrite and (others := other_shards(folder, plan_shards(files, folder, ""))):
            raise InputError(
                f"{out} holds the results of {len(others)} other inputs, such as {others[0]}. To add to it, list the "
                "earlier inputs too: they are not done again. To replace it, add --overwrite."
            )
        check_shared(folder, files)
        work = prepare(folder)
        dataset = build(work, files, folder, Resources(), ray_from=alone)
        if not direct:
            write_file(read_shards(dataset.shards), out, format)
    if out != "-":
        took = "already done" if dataset.cached else duration(dataset.seconds)
        console.print(f"✓ {work.name}: {dataset.summary['documents']:,} documents, {took}: {out}")


def _target(out: str) -> str:
    """Output is renamed into place, which would replace a link, a pipe or a device instead of writing to it."""
    if out == "-" or storage.is_remote(out):
        return out.rstrip("/")
    path = Path(out).expanduser().resolve()
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{out} is not a file or a folder. Use --out - and redirect standard output.")
    return str(path)


@contextmanager
def _parts_for(out: str, overwrite: bool) -> Iterator[str]:
    """A folder for the shards that one file is made from. After a failure it stays, for the rerun."""
    if out == "-":
        with tempfile.TemporaryDirectory(prefix="ditrain-") as folder:
            yield folder
        return
    if storage.is_folder(out):
        raise InputError(f"{out} is a folder, and only Parquet is written to one. Give --out a file name.")
    parent, _, name = out.rpartition("/")
    with replacing(out, overwrite):
        with claimed(f"{parent}/.{name}.parts", "dataset") as folder:
            yield folder
        storage.remove(folder)
