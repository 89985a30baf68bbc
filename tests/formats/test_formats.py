import bz2
import gzip
import lzma
import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ditrain import Document, InputError, Mention
from ditrain.formats.reading import read_file, read_files
from ditrain.formats.writing import write_file
from tests.support import awkward_text

PUBTATOR = """1|t|Zinc and tin.
1|a|Breast and ovarian cancer.
1\t0\t4\tZinc\tChemical\tD1
1\t9\t12\ttin\tChemical
1\t14\t39\tBreast and ovarian cancer\tDisease\tD2|D3\tBreast cancer|ovarian cancer
1\t25\t39\tovarian cancer\tDisease\t-1
1\tCID\tD1\tD2

1|t|The same id again.
1|a|
"""


def random_document(seed):
    luck = random.Random(seed)
    document = Document.titled(str(seed), awkward_text(luck, 5), awkward_text(luck) + "end")
    for _ in range(3):
        start, end = sorted(luck.sample(range(len(document.text) + 1), 2))
        document.mentions.append(document.mention(start, end, "Chemical", luck.choice([None, "D1"])))
    return document


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.parquet"])
def test_round_trips(tmp_path, name):
    documents = [random_document(seed) for seed in range(200)]
    write_file(documents, str(tmp_path / name), name.split(".")[1])
    assert list(read_file(str(tmp_path / name))) == documents


def test_pubtator_keeps_offsets(tmp_path):
    documents = [random_document(seed) for seed in range(200)]
    write_file(documents, path := str(tmp_path / "out.pubtator"), "pubtator")
    for before, after in zip(documents, read_file(path), strict=True):
        assert [m[:2] + m[3:] for m in before.mentions] == [m[:2] + m[3:] for m in after.mentions]
        assert before.text.split() == after.text.split()


@pytest.mark.parametrize(
    "save", [bytes, gzip.compress, bz2.compress, lzma.compress, lambda b: b"\xef\xbb\xbf" + b.replace(b"\n", b"\r\n")]
)
def test_pubtator_loses_nothing(write, tmp_path, save):
    first, second = read_file(write("in.txt", save(PUBTATOR.encode())))
    assert [mention.concept_id for mention in first.mentions] == ["D1", None, "D2|D3", "-1"]
    assert first.mentions[2].note == "Breast cancer|ovarian cancer"
    assert (first.relations, second.text) == (["CID\tD1\tD2"], "The same id again.")
    write_file([first, second], path := str(tmp_path / "out.pubtator"), "pubtator")
    assert list(read_file(path)) == [first, second]


@pytest.mark.parametrize("ids", ["-", "D1+D2", "D1,D2"])
def test_pubtator_keeps_ids_as_written(write, tmp_path, ids):
    text = f"1|t|Zinc\n1|a|\n1\t0\t4\tZinc\tChemical\t{ids}\n\n"
    [document] = read_file(write("in.txt", text))
    assert document.mentions == [Mention(0, 4, "Zinc", "Chemical", ids)]
    write_file([document], str(tmp_path / "out.pubtator"), "pubtator")
    assert (tmp_path / "out.pubtator").read_text() == text


def test_chemdner_offsets_count_from_each_part(write):
    write("x.annotations.txt", "1\tA\t3\t7\tzinc\tNO CLASS\n1\tT\t0\t3\tTin\tTRIVIAL\n")
    [document] = read_files([os.path.dirname(write("x.abstracts.txt", "1\tTin.\tNonzinc.\n"))])
    assert [(m.start, m.text, m.note) for m in document.mentions] == [(0, "Tin", "TRIVIAL"), (8, "zinc", "NO CLASS")]


def test_a_cut_chemdner_line_is_named(write):
    write("x.annotations.txt", "1\tT\t0\t3\tTin\tTRIVIAL\n1\tA\t3\t7\tzi")
    with pytest.raises(InputError, match=r"x\.annotations\.txt, line 2.*cut off"):
        list(read_file(write("x.abstracts.txt", "1\tTin.\tNonzinc.\n")))


def test_plain_text_is_not_altered(write):
    assert list(read_file(write("paper.txt", "\ufeffA\r\n\r\nB "))) == [Document("paper", "A\r\n\r\nB ")]


def test_jsonl_titles_and_numeric_ids(write):
    assert list(read_file(write("a.jsonl", '\n{"id": 5, "title": "T", "text": "B"}\n'))) == [Document("5", "T B", 1)]


def test_other_peoples_parquet_is_checked(tmp_path):
    rows = [{"id": 7, "text": "Zinc", "mentions": [{"start": 0, "end": end, "label": "x"}]} for end in (4, 70)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    documents = read_file(str(tmp_path / "a.parquet"))
    assert next(documents) == Document("7", "Zinc", mentions=[Mention(0, 4, "Zinc")])
    with pytest.raises(InputError, match="row 2: offsets 0-70"):
        next(documents)


def test_a_formula_stays_text_in_tsv(tmp_path):
    write_file([Document("=1", "+x", mentions=[Mention(0, 2, "+x")])], str(tmp_path / "a.tsv"), "tsv")
    assert (tmp_path / "a.tsv").read_text().splitlines()[1].startswith("'=1\t0\t2\t'+x\t")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"id": "1", "text": "a"}\n{"id": "2", "te', "line 2"),
        ("a.jsonl", '{"id": "1", "abstract": "a"}', "line 1: text"),
        ("a.jsonl", '{"id": "1", "text": "a", "mentions": [{"start": 0, "end": 9}]}', "do not fit"),
        ("a.txt", "1|t|Zinc and tin\n1\t1\t5\tZinc\tChemical\n", "line 2: offsets 1-5 select 'inc '"),
        ("a.txt", "1|t|Zinc\n1\t0\t4", "line 2 is cut off"),
        ("a.txt", b"caf\xe9 au lait", "not UTF-8"),
        ("a.txt", "# A corpus\n1|t|Zinc\n1\t0.0\t4.0\tZinc\tChemical\n", "line 3.*whole numbers"),
        ("a.json", '[{"id": "1", "text": "a"}]', "JSON array"),
        ("a.jsonl.zst", b"\x28\xb5\x2f\xfd" + bytes(range(99)), "cannot be read"),
        ("a.pdf", "%PDF-1.4", "not in a format"),
        ("a.parquet", "PAR1", "not a whole Parquet"),
    ],
)
def test_bad_input_is_named(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read_file(write(name, content)))


def test_real_corpora(data):
    files = ["ncbi_disease/*.gz", "bc5cdr/*", "biored/Dev.PubTator.gz", "chemdner/*.abstracts.*"]
    assert [sum(1 for _ in read_files([f"{data}/gold/{file}"])) for file in files] == [793, 1500, 100, 10_000]
