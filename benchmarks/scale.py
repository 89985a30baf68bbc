"""The stages that read a whole corpus, on renumbered copies of a Medline file: time and memory as the corpus grows.

python benchmarks/scale.py MODEL VOCABULARY pubmed20n0014.xml.gz pubmed21n1298.xml.gz --copies 8 34
"""

import argparse
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas
from measuring import peak_memory, renumbered, seconds

from ditrain.corpus.revisions import live_rows
from ditrain.corpus.sampling import Corpus
from ditrain.formats.medline import Ledger
from ditrain.formats.reading import read_file
from ditrain.settings.recipe import Resources
from jobs.match import matching
from jobs.model import annotating
from jobs.pipeline import run_recipe
from jobs.runtime import session
from jobs.runtime.datasets import build

MEDLINE_FILES, PER_FILE, SAMPLE = 1367, 30_000, 50_000
# Training reads a sample of a set size, so a small one shows as well whether anything grows with the corpus.
BRIEFLY = ["pretrain.characters=1000000", "pretrain.documents=10000", "train.documents=1000", "distill.documents=1000"]


def reconcile_medline() -> None:
    """Each file revises a hundred earlier citations, and deletes ten."""
    random = np.random.default_rng(0)
    ledgers = (
        Ledger([*range(first, first + PER_FILE), *earlier[:100]], [1] * (PER_FILE + 100), earlier[100:])
        for first in range(MEDLINE_FILES * PER_FILE, 0, -PER_FILE)
        for earlier in [random.integers(first, size=110).tolist()]
    )
    print(f"{sum(int(mask.sum()) for mask in list(live_rows(ledgers))):,} live citations", end=", ")


def report(name: str, work) -> None:
    with peak_memory() as peaks:
        took = seconds(work)
    print(f"{name}: {took:.0f} s, driver {peaks['driver']:.2f} GB, worker {peaks['worker']:.2f} GB", flush=True)


def check(folder: str, update: str) -> None:
    ledger = Ledger()
    list(read_file(update, ledger))
    query = f"select count(*), count(distinct id), count(*) filter (id::int in ?) from '{folder}/*.parquet'"
    rows, distinct, deleted = duckdb.execute(query, [ledger.deleted]).fetchone()
    by_pandas = len(pandas.read_parquet(folder, columns=["id"]))
    print(f"DuckDB reads {rows:,} rows, {distinct:,} PMIDs and {deleted} deleted ones; pandas {by_pandas:,} rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("vocabulary")
    parser.add_argument("baseline")
    parser.add_argument("update", help="Its citations are renumbered to revise some in every file.")
    parser.add_argument("--copies", type=int, nargs="+", default=[8, 34])
    given = parser.parse_args()
    report("reconciled", reconcile_medline)
    session.start()
    with tempfile.TemporaryDirectory() as scratch:
        files = renumbered(given.baseline, max(given.copies), Path(scratch, "baseline"))
        [update] = renumbered(given.update, 1, Path(scratch, "update"), spread_to=len(files) * PER_FILE)
        match, annotate = matching("key", f"{given.model}/matcher"), annotating("key", given.model)
        build(match, files[:1], f"{scratch}/warm", Resources())
        alone = partial(build, annotate, files[: min(given.copies)], f"{scratch}/alone", Resources(cpus=1))
        report(f"annotate, {min(given.copies)} files on one core", alone)
        for copies in sorted(given.copies):
            for work in (match, annotate):
                folder = f"{scratch}/{work.name}-{copies}"
                report(f"{work.name}, {copies} files", partial(build, work, files[:copies], folder, Resources()))
            matched = build(match, files[:copies], f"{scratch}/match-{copies}", Resources())
            sample = Corpus(matched.shards, frozenset()).sample(SAMPLE)
            report(f"{SAMPLE:,} of {matched.summary['documents']:,} citations", partial(deque, sample, 0))
        recipe = [*BRIEFLY, f"vocabulary={given.vocabulary}", f"corpus={scratch}/baseline"]
        for name, more in (("the medline recipe", ""), ("again, with an update file", f",{update}")):
            settings = [*recipe, f"annotate=[{scratch}/baseline{more}]"]
            report(name, partial(run_recipe, "medline", settings, f"{scratch}/run"))
        check(f"{scratch}/run/annotations", update)


if __name__ == "__main__":
    main()
