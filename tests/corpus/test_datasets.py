import gzip
import os
import random

import duckdb
import pyarrow.parquet as pq
import pytest

from ditrain import InputError
from ditrain.corpus import sampling
from ditrain.corpus.pieces import cut, join, pieces_of
from ditrain.corpus.sampling import Corpus
from ditrain.corpus.shards import plan_shards, read_shards
from ditrain.settings.recipe import Resources
from jobs.runtime.datasets import Pass, build
from tests.support import citation, medline


@pytest.fixture
def copy(tmp_path):
    """Builds one dataset again and again. Gives its rows, and the files that had to be read."""

    def copy(files, key="key"):
        read = []

        def work(shard):
            read.append(os.path.basename(shard.source))
            shard.write(list)

        copy.dataset = build(Pass("copy", key, lambda _: work, False), files, str(tmp_path / "out"), Resources(), 1e9)
        table = pq.read_table(tmp_path / "out").to_pydict()
        return sorted(zip(table["id"], table["text"], strict=True)), sorted(read)

    return copy


def test_updates_revise_delete_and_bring_back(write, copy):
    base = write(
        "1.xml", medline(citation(1, "old"), citation(2, "v2", version=2), citation(2, "v1"), citation(3, "x"))
    )
    update = write("2.xml", medline(citation(1, "new"), deleted=[3]))
    later = write("3.xml", medline(citation(3, "back")))
    assert copy([base]) == ([("1", "old"), ("2", "v2"), ("3", "x")], ["1.xml"])
    assert copy([base, update]) == ([("1", "new"), ("2", "v2")], ["2.xml"])
    assert copy([base, update, later]) == ([("1", "new"), ("2", "v2"), ("3", "back")], ["3.xml"])
    assert copy([base, update, later])[1] == []
    assert copy([base]) == ([("1", "old"), ("2", "v2"), ("3", "x")], ["1.xml"])


def test_any_history_gives_what_a_replay_would(write, copy):
    luck, files = random.Random(0), []
    for number in range(8):
        cited, deleted = luck.sample(range(1, 30), 10), luck.sample(range(1, 30), 3)
        path = write(f"{number}.xml", medline(*(citation(n, number) for n in cited), deleted=deleted))
        files.append((path, number, cited, deleted))
    for _ in range(15):
        chosen, live = luck.sample(files, luck.randint(1, 8)), {}
        for _, number, cited, deleted in chosen:
            live = {pmid: text for pmid, text in (live | dict.fromkeys(cited, number)).items() if pmid not in deleted}
        assert copy([file[0] for file in chosen])[0] == sorted((str(pmid), str(n)) for pmid, n in live.items())


def test_a_changed_file_or_setting_is_not_finished_work(write, copy):
    files = [write("a/x.txt", "one"), write("b/x.txt", "two")]
    copy(files)
    write("a/x.txt", "uno")
    assert copy(files) == ([("x", "two"), ("x", "uno")], ["x.txt"])
    assert len(copy(files, "another key")[1]) == 2


def test_results_that_are_no_longer_asked_for_are_not_lost(write, copy):
    one, two = write("one.txt", "1"), write("two.txt", "2")
    copy([one])
    assert copy([two]) == ([("two", "2")], ["two.txt"])
    assert copy([one, two]) == ([("one", "1"), ("two", "2")], [])


def test_a_damaged_shard_is_written_again_but_someones_own_file_is_not(write, copy, tmp_path):
    one = write("one.txt", "1")
    copy([one])
    write("out/one.parquet", "PAR")
    assert copy([one]) == ([("one", "1")], ["one.txt"])
    duckdb.sql("select 'mine' as note").write_parquet(mine := str(tmp_path / "out/two.parquet"))
    with pytest.raises(InputError, match=r"two\.parquet is in the way"):
        copy([one, write("two.txt", "2")])
    assert pq.read_table(mine).to_pydict() == {"note": ["mine"]}


def test_one_bad_file_does_not_waste_the_rest(write, copy, tmp_path):
    files = [write(f"{n}.xml", medline(citation(n, "t"))[: -9 if n == 2 else None]) for n in (1, 2, 3)]
    with pytest.raises(InputError, match=r"2\.xml"):
        copy(files)
    assert not (tmp_path / "out/_manifest.json").exists()
    write("2.xml", medline(citation(2, "t")))
    assert copy(files) == ([("1", "t"), ("2", "t"), ("3", "t")], ["2.xml"])


def test_a_sample_is_bounded_distinct_and_leaves_out_what_is_scored(write, copy):
    small = write("small.jsonl", '{"id": "1", "text": "t"}\n{"id": "51", "text": "b"}')
    copy([small, write("large.xml", medline(*(citation(n, "t") for n in range(1, 101))))])
    sample = Corpus(copy.dataset.shards, frozenset({"26"})).sample(6)
    assert [document.id for document in sample] == ["1", "51", "51", "76"]


def test_a_bad_file_leaves_no_duplicate_among_the_others(write, copy, tmp_path):
    texts = [medline(citation(1, "old"), citation(2, "x")), medline(citation(1, "new"), deleted=[2]), medline()[:-9]]
    with pytest.raises(InputError, match=r"2\.xml"):
        copy([write(f"{number}.xml", text) for number, text in enumerate(texts)])
    assert pq.read_table(tmp_path / "out")["text"].to_pylist() == ["new"]


def test_an_update_that_goes_bad_leaves_no_duplicate_and_costs_no_work(write, copy, tmp_path):
    base, first = write("1.xml", medline(citation(1, "a"), citation(2, "a"))), medline(citation(1, "b"))
    copy([base, write("2.xml", first)])
    files = [base, write("2.xml", first[:-9]), write("3.xml", medline(citation(1, "c"), citation(2, "c")))]
    with pytest.raises(InputError, match=r"2\.xml"):
        copy(files)
    assert pq.read_table(tmp_path / "out")["text"].to_pylist() == ["c", "c"]
    write("2.xml", first)
    assert copy(files) == ([("1", "c"), ("2", "c")], [])


def test_a_new_copy_of_a_medline_file_is_finished_work(write, copy):
    def zipped(title):  # stored, so that it is too large to be hashed whole
        return gzip.compress(medline(citation(1, title), " " * 9_000_000).encode(), 0, mtime=0)

    file = write("pubmed27n0001.xml.gz", zipped("one"))
    copy([file])
    os.utime(file, (1, 1))
    assert copy([file])[1] == []
    assert copy([write("pubmed27n0001.xml.gz", zipped("two"))])[0] == [("1", "two")]


@pytest.mark.parametrize(("count", "pieces"), [(0, 1), (20, 1), (45, 3)])
def test_the_pieces_of_a_file_join_to_what_it_gives_uncut(write, tmp_path, count, pieces):
    file = write("a.xml", medline(*(citation(n + 1, "t", "x" * 100_000) for n in range(count)), deleted=[99]))
    [whole], [shard] = (plan_shards([file], str(tmp_path / name), "key") for name in ("whole", "cut"))
    whole.write(list)
    cut(shard)
    assert len(pieces_of(shard)) == pieces
    for piece in pieces_of(shard):
        piece.write(list)
    join(shard)
    assert shard.is_written()
    assert (list(read_shards([shard])), shard.ledger()) == (list(read_shards([whole])), whole.ledger())


def test_a_sample_of_a_huge_corpus_comes_from_parts_of_each_file(write, copy, monkeypatch):
    monkeypatch.setattr(sampling, "_DRAWN_FROM", 40)
    copy([write("a.xml", medline(*(citation(n, n, "x" * 100_000) for n in range(1, 121))))])  # three row groups
    assert [document.id for document in Corpus(copy.dataset.shards, frozenset()).sample(2)] == ["1", "21"]
