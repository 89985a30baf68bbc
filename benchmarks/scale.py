"""The stages that read a whole corpus, on renumbered copies of a Medline file: time and memory as the corpus grows.

python benchmarks/scale.py MODEL pubmed20n0014.xml.gz --copies 8 34
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measuring import peak_memory, renumbered, seconds

from ditrain.corpus.revisions import live_rows
from ditrain.corpus.sampling import Corpus
from ditrain.formats.medline import Ledger
from ditrain.settings.recipe import Resources
from jobs.match import matching
from jobs.model import annotating
from jobs.runtime import session
from jobs.runtime.datasets import build

MEDLINE_FILES, PER_FILE = 1367, 30_000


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("file")
    parser.add_argument("--copies", type=int, nargs="+", default=[8, 34])
    parser.add_argument("--cores", type=int)
    given = parser.parse_args()
    report("reconciled", reconcile_medline)
    session.start()
    with tempfile.TemporaryDirectory() as scratch:
        files, resources = renumbered(given.file, max(given.copies), Path(scratch, "in")), Resources(cpus=given.cores)
        for copies in given.copies:
            for work in (matching("key", f"{given.model}/matcher"), annotating("key", given.model)):
                built = partial(build, work, files[:copies], f"{scratch}/{work.name}-{copies}", resources)
                report(f"{work.name}, {copies} files", built)
            corpus = Corpus(built().shards, frozenset())
            report(f"a sample of {built().summary['documents']:,}", partial(sum, (1 for _ in corpus.sample(20_000))))


if __name__ == "__main__":
    main()
