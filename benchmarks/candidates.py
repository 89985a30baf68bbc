"""The linker's string index beside scispacy's candidate generator, on the same names and mentions, in CPU seconds.

python benchmarks/candidates.py SCISPACY_PYTHON VOCABULARY GOLD...

scispacy builds an index only with scipy < 1.11, so give it a Python 3.10 of its own.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ditrain.arrays import owners
from ditrain.formats.reading import read_files
from ditrain.linking.identifiers import split_ids
from ditrain.linking.index import NameIndex
from ditrain.linking.resolving import rows_in
from ditrain.settings.inputs import VocabularySettings
from ditrain.text.keys import keys_of
from ditrain.vocabulary.reading import read_vocabulary
from ditrain.vocabulary.store import Vocabulary

NAMES, CONCEPTS = 64, 32


def ours(vocabulary: Vocabulary, mentions: dict[str, list[str]]) -> dict[str, object]:
    started, concepts = time.process_time(), owners(np.diff(vocabulary.name_bounds))
    index = NameIndex.build(keys_of(vocabulary.names.to_pylist()), concepts, np.zeros(len(concepts), np.float32))
    result: dict[str, object] = {"build": time.process_time() - started}
    for name, texts in mentions.items():
        started = time.process_time()
        found = index.search(keys_of(texts), NAMES).by_spelling().top(len(texts), CONCEPTS).tolist()
        result[name] = time.process_time() - started, found
    return result


def theirs(python: str, vocabulary: Vocabulary, mentions: dict[str, list[str]]) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        entities = (
            {"concept_id": str(row), "canonical_name": names[0], "aliases": names[1:]}
            for row, names in enumerate(vocabulary.table["names"].to_pylist())
        )
        (folder / "kb.jsonl").write_text("\n".join(map(json.dumps, entities)))
        (folder / "task.json").write_text(json.dumps({"names": NAMES, "mentions": mentions}))
        script = Path(__file__).with_name("scispacy_side.py")
        subprocess.run([python, script, folder], check=True, stdout=subprocess.DEVNULL)
        return json.loads((folder / "result.json").read_text())


def main(python: str, vocabulary_file: str, *gold_files: str) -> None:
    vocabulary, documents = read_vocabulary(VocabularySettings(files=vocabulary_file)), list(read_files(gold_files))
    rows = rows_in(vocabulary, documents)
    every = [(m.text, {rows.get(id) for id in split_ids(m.concept_id)}) for d in documents for m in d.mentions]
    sets = {"all mentions": every, "distinct mentions": list(dict(every).items())}
    mentions = {name: [text for text, _ in pairs] for name, pairs in sets.items()}
    print(f"{len(vocabulary.names):,} names")
    for tool, result in (("scispacy", theirs(python, vocabulary, mentions)), ("ditrain", ours(vocabulary, mentions))):
        print(f"{tool}: built in {result['build']:.2f} s")
        for name, pairs in sets.items():
            seconds, found = result[name]
            recalls = [
                100
                * np.mean([not wanted.isdisjoint(each[:top]) for (_, wanted), each in zip(pairs, found, strict=True)])
                for top in (1, CONCEPTS)
            ]
            print(
                f"  {len(pairs):,} {name}: {len(pairs) / seconds:,.0f} a second, "
                f"recall {recalls[0]:.1f} at 1 and {recalls[1]:.1f} at {CONCEPTS}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
