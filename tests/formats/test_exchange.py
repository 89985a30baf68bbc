"""The formats of other tools: BioC, brat, CoNLL, MEDLINE text and tables."""

import datetime
import json
import random

import openpyxl
import pytest
from bioc import biocjson, biocxml, validate

import ditrain
from ditrain import Document, InputError, Mention
from ditrain.formats.writing import format_for, write_file
from ditrain.settings.inputs import VocabularySettings
from ditrain.text.tokens import Tokens
from ditrain.vocabulary.reading import read_vocabulary
from tests.support import awkward_text


def labels(documents):
    return [(d.id, [(m.start, m.end, m.type, m.concept_id) for m in d.mentions]) for d in documents]


def shown(path):
    return [(d.id, d.text, [m.text for m in d.mentions]) for d in ditrain.read(path)]


def awkward_documents():
    luck = random.Random(0)
    for number in range(60):
        document = Document.titled(f"{number:02}", "A <b>title</b>" * (number % 2), "x " + awkward_text(luck))
        tokens = Tokens([document.text])
        for first in range(luck.randrange(3), len(tokens) - 1, 4):
            span = int(tokens.starts[first]), int(tokens.ends[first + luck.randrange(2)])
            document.mentions.append(document.mention(*span, luck.choice("AB"), luck.choice([None, "D1", "M:1|M:2"])))
        yield document


@pytest.mark.parametrize(("name", "format"), [("a.xml", None), ("a.json", "bioc"), ("a", "brat"), ("a.conll", None)])
def test_round_trips_keep_offsets(tmp_path, name, format):
    documents, out = list(awkward_documents()), str(tmp_path / name)
    write_file(documents, out, format_for(out, format))
    again = list(ditrain.read(out))
    assert labels(again) == labels(documents)
    assert all(d.text[m.start : m.end] == m.text for d in again for m in d.mentions)
    if name in ("a.json", "a"):
        assert [d.text for d in again] == [d.text for d in documents]


@pytest.mark.parametrize(("name", "module"), [("a.xml", biocxml), ("a.json", biocjson)])
def test_the_bioc_package_reads_what_is_written(tmp_path, name, module):
    document = Document.titled("7", "Zinc & <i>", "β-carotene works.")
    document.mentions = [Mention(0, 4, "Zinc", "Chemical", "D1", 0.5, 1e-05), document.mention(11, 21)]
    write_file([document], out := str(tmp_path / name), format_for(out, None))
    with open(out, encoding="utf-8") as file:
        collection = module.load(file)
    validate(collection)
    assert [[each.text for each in p.annotations] for p in collection.documents[0].passages] == [
        ["Zinc"],
        ["β-carotene"],
    ]
    assert list(ditrain.read(out)) == [document]


def test_real_bioc_equals_its_pubtator(data):
    bioc, pubtator = (ditrain.read(data / f"gold/biored/Dev.{name}.gz") for name in ("BioC.XML", "PubTator"))
    assert labels(bioc) == labels(pubtator)


def test_bioc_json_as_pubtator_serves_it(write):
    note = {"infons": {"type": "Gene", "identifier": 6528}, "locations": [{"offset": 6, "length": 3}], "text": "NIS"}
    sentences = [{"offset": 6, "text": "NIS fell.", "annotations": [note]}]
    record = {"id": 1, "passages": [{"offset": 0, "text": "Title"}, {"offset": 6, "sentences": sentences}]}
    for text in (json.dumps({"PubTator3": [record] * 2}, indent=1), f"{json.dumps(record)}\n{json.dumps(record)}"):
        assert shown(write("a.json", text)) == [("1", "Title NIS fell.", ["NIS"])] * 2


def test_a_brat_folder(write, tmp_path):
    write("a.txt", "Breast and\r\novarian cancer")
    write("a.ann", "T1\tDisease 0 6;20 26\tBreast cancer\r\nR1\tIs Arg1:T1 Arg2:T1\r\nN1\tReference T1 MESH:D1\tx\r\n")
    write("annotation.conf", "[entities]")
    assert labels(ditrain.read(tmp_path)) == [("a", [(0, 26, "Disease", "MESH:D1")])]


def test_brat_files_stay_in_their_folder_and_apart(tmp_path):
    write_file([Document(name, "x") for name in ("../a", "2-B", "b", "B")], str(tmp_path / "out"), "brat")
    assert len(list(tmp_path.glob("out/*.txt"))) == 4
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("tags", ["B-C I-C O B-C", "I-C I-C O I-C", "B-C E-C O S-C", "B-C L-C O U-C"])
def test_conll_of_any_scheme(write, tags):
    lines = [f"{word} NN {tag}\n" for word, tag in zip(["Acetic", "acid", "and", "zinc"], tags.split(), strict=True)]
    found = shown(write("train.txt", "".join(lines) + "\nNo NN O\n"))
    assert found == [("train-1", "Acetic acid and zinc", ["Acetic acid", "zinc"]), ("train-2", "No", [])]


def test_a_number_that_starts_a_conll_sentence_is_a_token(write):
    assert [text for _, text, _ in shown(write("a.conll", "Zinc NN B-C\n\n1996 CD O\n"))] == ["Zinc", "1996"]


def test_a_long_cell_and_a_start_as_pandas_writes_it(write):
    [document] = ditrain.read(write("a.csv", f"mention,start,text\ntin,8.0,tin and tin {'x' * 200_000}\n"))
    assert (document.mentions[0].start, len(document.text)) == (8, 200_012)


def test_medline_text(write):
    text = "\nPMID- 1\r\nTI  - Zinc in\r\n      rats.\r\nAB  - It \r\n      works.\r\n\r\nPMID- 2\nTI  - Tin\n"
    assert shown(write("pubmed-set.txt", text)) == [("1", "Zinc in rats. It works.", []), ("2", "Tin", [])]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('\ufeffPMID,Title,Authors\r\n"1","Zinc, tin","Doe J"\r\n', [("1", "Zinc, tin", [])]),
        ('My export;;\n\nID;TITLE;Abstract\n;;\n1;A;"b\n\n""c"""\n', [("1", 'A b\n\n"c"', [])]),
        ('Abstract\n#,"Authors,\nfirst",text,Abstract Text\n#1,Doe,,b\n', [("1", "b", [])]),
        ('abstract\n"Two\nlines"\n', [("1", "Two\nlines", [])]),
        ('pmid\ttext\n1\t"AIM: a.\n\nEND: ""b""."\n2\tc\n', [("1", 'AIM: a.\n\nEND: "b".', []), ("2", "c", [])]),
        ("id,title,full_text\n1,A,b\n", [("1", "A b", [])]),
        ("pmid,text\n2,a\n,b\n", [("2", "a", []), ("row-2", "b", [])]),
        ("mention,text\ntin,Tin is soft.\n", [("1", "Tin is soft.", ["Tin"])]),
        ("id,summary\n7,b\n", [("7", "b", [])]),
        ("Summary\ntext\nb\n", [("1", "b", [])]),
        ("id,mention,summary\n1,tin,checked\n", [("1", "tin", ["tin"])]),
        ("text,mention,start\nOf tin,tin,NA\n", [("1", "Of tin", ["tin"])]),
        ("mention\nNA\n", [("1", "NA", ["NA"])]),
        ("mention,sentence\ntin,Tinned meat is not tin.\n", [("1", "Tinned meat is not tin.", ["tin"])]),
    ],
)
def test_tables_of_documents(write, content, expected):
    assert shown(write("a.csv", content)) == expected


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.txt", prose := "Treatment with L-dopa\nHigh dose L-arginine\nLoss of E-cadherin\nAnd of I-131\n", prose),
        ("a.jsonl", '{"id": "1", "passages": [], "text": "Zinc"}', "Zinc"),
        ("a.txt", "PMID\tTitle\tAbstract\n1\tA\tb\n", "A b"),
        ("a.txt", ",PMID,Year,Abstract\n0,1,1999,b\n", "b"),
        ("stdin", "mention\nzinc\n", "zinc"),
        ("a.txt", "Title\tMy paper\n", "Title\tMy paper\n"),
        ("a.txt", "my paper|t|Zinc\nmy paper|a|\n", "Zinc"),
        ("a.txt", statistics := "Voxels with |t| > 3\nPr(>|t|) was 0.1\n", statistics),
        ("a.csv", "pmid,abstract\n1,|t| > 3\n", "|t| > 3"),
        ("a.tsv", "1\tZinc\tB\n2\tis\tO\n3\tgrey\tO\n\n", "Zinc is grey"),
    ],
)
def test_one_format_is_not_taken_for_another(write, name, content, text):
    assert [document.text for document in ditrain.read(write(name, content))] == [text]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[["name"], [datetime.datetime(2026, 9, 2)]]], "line 2.*turned a name into #DATE"),
        ([[["name"], *[["zinc"]] * 150], [["thing"], *[["tin"]] * 150]], "different headers"),
        ([[["name"], ["zinc"]], [["Drug", "id"], ["tin", 1], ["lead", 2]]], "different headers"),
    ],
)
def test_a_doubtful_workbook_is_refused(tmp_path, sheets, message):
    book = openpyxl.Workbook()
    for rows in sheets:
        list(map(book.create_sheet().append, rows))
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=message):
        read_vocabulary(VocabularySettings(files=str(tmp_path / "a.xlsx")))


def test_a_workbook_of_names(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Some notes"])
    for row in (["My drugs"], [], [None, "ID", "Name", "Synonyms"], [None, 12, 'zinc, "pure"', "Zn|None"]):
        (book["drugs"] if "drugs" in book else book.create_sheet("drugs")).append(row)
    book.save(tmp_path / "a.xlsx")
    [entity] = read_vocabulary(VocabularySettings(files=str(tmp_path / "a.xlsx"))).table.to_pylist()
    assert (entity["id"], entity["names"]) == ("12", ['zinc, "pure"', "Zn", "None"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "a,b\n1,2\n", "no column named text"),
        ("a.csv", "mention,text\ntin,zinc\n", "line 2.*'tin' is not in"),
        ("a.csv", "mention,text,start\ntin,tin,first\n", "line 2: start is 'first'"),
        ("a.csv", "id,start,end,text,link_score\n1,0,3,tin,\n", "a table of mentions"),
        ("a.conll", "zinc\tB-C\nis\n", "line 2 does not end in a label"),
        ("a.json", '{"documents": [{"id": "1", ', "line 1: broken"),
        ("a.json", '{"id": "1", "passages": [{"offset": 999999999999, "text": "x"}]}', "over the limit"),
        ("a.xml", "<collection><document><id>1</id><passage/></document></collection>", "document 1.*offset"),
        ("a.nbib", "PMID- 1\nTI  - A\nstray\n", "line 3"),
        ("a.xlsx", "PK", "not a whole xlsx"),
    ],
)
def test_bad_files_are_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        shown(write(name, content))


def test_a_table_of_mentions_and_a_notebook_view():
    document = Document("1", "<i>Zinc</i>", mentions=[Mention(3, 7, "Zinc", '"><b>', "D1", 0.5)])
    [row] = ditrain.table(document).to_pylist()
    assert row == {"id": "1", **document.mentions[0]._asdict()}
    assert len(ditrain.table([])) == 0
    assert "<i>" not in document._repr_html_()
    assert "<b>" not in document._repr_html_()
