"""`match`, from .xml.gz to Parquet, beside two scripts built from the usual libraries, on equal cores.

python benchmarks/match.py mesh_chemicals.tsv.gz pubmed20n0014.xml.gz:12 pubmed21n1298.xml.gz:36

Each FILE:N stands for N copies of the file with their PMIDs renumbered.
"""

import argparse
import csv
import gzip
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import ahocorasick
import blingfire
import pubmed_parser
import pyarrow as pa
import pyarrow.parquet as pq
from isal import igzip
from lxml import etree
from measuring import peak_memory, renumbered, seconds
from segtok.segmenter import split_single

from ditrain.matching.matcher import compile_matcher
from ditrain.settings.inputs import MatchSettings, VocabularySettings
from ditrain.settings.recipe import Resources
from ditrain.vocabulary.reading import read_vocabulary
from jobs.match import matching
from jobs.runtime.datasets import build

AUTOMATON = ahocorasick.Automaton()
Row = tuple[str, str, list[tuple[int, int]]]


def usual_rows(path: str) -> Iterator[Row]:
    for citation in pubmed_parser.parse_medline_xml(path):
        text, sentences, end = f"{citation['title']} {citation['abstract']}", [], 0
        for sentence in split_single(text):
            start = text.find(sentence, end)
            sentences.append((start, end := start + len(sentence)))
        yield citation["pmid"], text, sentences


def careful_rows(path: str) -> Iterator[Row]:
    with igzip.open(path) as file:
        for _, record in etree.iterparse(file, tag="PubmedArticle"):
            citation = record[0]
            parts = [citation.find("Article/ArticleTitle"), *citation.iterfind("Article/Abstract/AbstractText")]
            text, sentences, end = " ".join("".join(part.itertext()) for part in parts), [], 0
            # The call that gives offsets is several times slower than finding each sentence again.
            for sentence in blingfire.text_to_sentences(text).split("\n"):
                start = text.find(sentence, end)
                sentences.append((start, end := start + len(sentence)))
            yield citation.findtext("PMID"), text, sentences
            record.clear()


def peer_file(rows: Callable[[str], Iterator[Row]], folder: Path, path: str) -> None:
    """Caseless longest matches at word boundaries, without abbreviations, spelling variants or revisions."""
    records = []
    for pmid, text, sentences in rows(path):
        mentions, padded = [], f" {text.lower()} "
        for last, (length, concept) in AUTOMATON.iter_long(padded):
            if not padded[last - length].isalnum() and not padded[last + 1].isalnum():
                start = last - length
                mentions.append({"start": start, "end": last, "text": text[start:last], "concept_id": concept})
        records.append({"id": pmid, "text": text, "sentences": sentences, "mentions": mentions})
    pq.write_table(pa.Table.from_pylist(records), folder / f"{Path(path).name}.parquet")


def build_automaton(dictionary: str) -> None:
    with gzip.open(dictionary, "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            for name in filter(None, [row["name"], *row["synonyms"].split("|")]):
                AUTOMATON.add_word(name.lower(), (len(name.lower()), row["id"]))
    AUTOMATON.make_automaton()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dictionary")
    parser.add_argument("files", nargs="+", metavar="FILE:N")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, resources = Path(scratch), Resources(cpus=options.cores)
        corpora = {}
        for number, given in enumerate(options.files):
            source, _, copies = given.rpartition(":")
            corpora[Path(source).name] = renumbered(source, int(copies), folder / f"in{number}")

        # The peers go first, so that they fork from a process without Ray and have the machine to themselves.
        print(f"start-up, peers: automaton {seconds(lambda: build_automaton(options.dictionary)):.1f} s")
        times = {}
        with multiprocessing.get_context("fork").Pool(options.cores) as pool:
            for name, files in corpora.items():
                for rows in (usual_rows, careful_rows):
                    times[name, rows] = seconds(partial(pool.map, partial(peer_file, rows, folder), files, 1))

        vocabulary, work = VocabularySettings(files=[options.dictionary]), matching("key", f"{folder}/matcher")
        compiling = seconds(lambda: compile_matcher(read_vocabulary(vocabulary), MatchSettings(), folder / "matcher"))
        (folder / "tiny.txt").write_text("Zinc.")
        ray = seconds(lambda: build(work, [f"{folder}/tiny.txt"], f"{folder}/tiny", resources))
        print(f"start-up, ditrain: dictionary {compiling:.1f} s (once, then cached), Ray {ray:.1f} s")
        for name, files in corpora.items():
            with peak_memory() as peaks:
                ours = seconds(partial(build, work, files, f"{folder}/out-{name}", resources))
            usual, careful = times[name, usual_rows], times[name, careful_rows]
            print(
                f"{len(files)} x {name} on {options.cores} cores: ditrain {ours:.1f} s ({peaks['worker']:.2f} GB a "
                f"worker), usual {usual:.1f} s ({usual / ours:.1f}x), careful {careful:.1f} s ({careful / ours:.1f}x)"
            )


if __name__ == "__main__":
    main()
