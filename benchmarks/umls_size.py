"""The linker at the size of UMLS, on an invented release: memory to import it, time to open it, and what workers share.

python benchmarks/umls_size.py FOLDER [--entities 3000000]

Each entity has 8/3 names and 16/3 rows.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil

SPAWN = multiprocessing.get_context("spawn")


def invent(folder: Path, entities: int) -> None:
    random = np.random.default_rng(0)
    syllables = np.array([c + v + e for c in "bcdfghlmnprstvz" for v in "aeiouy" for e in ("", "l", "n", "r", "x")])
    words = np.array(["".join(random.choice(syllables, random.integers(1, 5))) for _ in range(200_000)], object)
    (folder / "META").mkdir(parents=True)
    with (folder / "META/MRCONSO.RRF").open("w") as names, (folder / "META/MRSTY.RRF").open("w") as types:
        for first in range(0, entities, 30_000):
            drawn = words[(len(words) ** random.random((30_000, 6))).astype(int) - 1]  # Zipf's law
            for number, (a, b, c, d, e, f) in enumerate(drawn.tolist(), first):
                types.write(f"C{number:07}|T{number % 100:03}|A1.{number % 100}|Type|AT1||\n")
                for place, name in enumerate(
                    [f"{a} {b} {c} {d}", f"{b} {a} {e}", f"{c} {d} {f} {a} {e}"][: 2 + bool(number % 3)]
                ):
                    for source in ("ONE", "TWO"):
                        status = "P|L1|PF" if (place, source) == (0, "ONE") else "S|L1|VO"
                        names.write(f"C{number:07}|ENG|{status}|S1|Y|A1||||{source}|PT|1|{name}|0|N||\n")


def read(folder: Path) -> str:
    from ditrain.settings.inputs import VocabularySettings
    from ditrain.vocabulary.reading import read_vocabulary

    vocabulary = read_vocabulary(VocabularySettings(files=str(folder / "META")))
    vocabulary.save(folder / "vocabulary")
    return f"{len(vocabulary):,} entities, {len(vocabulary.names):,} names"


def train(folder: Path) -> str:
    from ditrain.linking.fitting import Sources, train_scorer
    from ditrain.linking.trials import try_combiner
    from ditrain.settings.linking import LinkerSettings
    from ditrain.training import Trainer

    settings = LinkerSettings(names=3000)
    train_scorer(Sources(str(folder / "vocabulary"), None, "", None), settings, True, Trainer(str(folder)))
    choice = {"hidden": 32, "threshold": 0.5, "epochs": 2, "learning_rate": 0.01}
    try_combiner(folder, choice, 1, 0, Trainer(str(folder / "linker")))
    return f"{sum(file.stat().st_size for file in (folder / 'linker').rglob('*')) / 1e9:.1f} GB on disk"


def link(folder: Path, both_done) -> str:
    from ditrain.devices import CPU
    from ditrain.documents import Document
    from ditrain.linking.linker import Linker
    from ditrain.text.sentences import with_sentences

    started = time.perf_counter()
    linker = Linker(folder / "linker", CPU)
    opened, names = time.perf_counter() - started, linker.scorer.vocabulary.names
    documents = [
        Document("", name[1:]) for name in names.take(np.arange(0, len(names), len(names) // 2000)).to_pylist()
    ]
    for document in documents:
        document.mentions = [document.mention(0, len(document.text))]
    started = time.perf_counter()
    linker(with_sentences(documents))
    rate = len(documents) / (time.perf_counter() - started)
    both_done.wait()
    memory = psutil.Process().memory_full_info()
    both_done.wait()
    return f"opened in {opened:.2f} s, {rate:,.0f} new names a second, {memory.uss / 1e9:.2f} GB of its own"


def measured(step, *arguments) -> str:
    started = time.perf_counter()
    said = step(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return f"{step.__name__}: {said}; {time.perf_counter() - started:.0f} s, peak {peak:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--entities", type=int, default=3_000_000)
    given = parser.parse_args()
    if not (given.folder / "META").exists():
        invent(given.folder, given.entities)
    with ProcessPoolExecutor(2, SPAWN, max_tasks_per_child=1) as pool, SPAWN.Manager() as manager:
        print(pool.submit(measured, read, given.folder).result(), flush=True)
        print(pool.submit(measured, train, given.folder).result(), flush=True)
        both_done = manager.Barrier(2, timeout=600)
        print(*pool.map(link, [given.folder] * 2, [both_done] * 2), sep="\n")


if __name__ == "__main__":
    main()
