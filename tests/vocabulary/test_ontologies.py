"""UMLS and OBO. All of the concepts are invented."""

import gzip

import pytest

from ditrain import InputError
from tests.vocabulary.test_reading import rows


def atom(cui, name, source="NCI", code="X", language="ENG", preferred=False, suppress="N"):
    status, flag = ("P", "Y") if preferred else ("S", "N")
    return f"{cui}|{language}|{status}|L1|PF|S1|{flag}|A1||||{source}|PT|{code}|{name}|0|{suppress}||\n"


RELEASE = {
    "MRCONSO": atom("C1", '"β" zorbol')
    + atom("C1", "Zorbol", "MSH", "D1", preferred=True)
    + atom("C1", "Zorbolo", "MSHSPA", language="SPA")
    + atom("C1", "Zorbol, NOS", suppress="O")
    + atom("C2", "NA")
    + atom("C3", "Zorbitis", "MSH", "D3"),
    "MRDEF": "C1|A1|T1||MSHSPA|Un alcohol.|N||\nC1|A1|T1||MSH|An <i>invented</i> alcohol &amp; drug.|N||\n"
    "C2|A1|T1||NCI|If a < b.|N||\n",
    "MRSTY": "C1|T109|A1.4.1.2.1|Organic|AT1||\nC2|T103|A1.4.1|Chemical|AT1||\nC3|T047|B2.2.1.2.1|Disease|AT1||\n",
    "MRCUI": "C9|2015AA|SY|||C1|Y|\nC8|2015AA|DEL|||||\n",
}


@pytest.fixture
def release(write, tmp_path):
    for table, text in RELEASE.items():
        write(f"META/{table}.RRF", text)
    write("META/mysql_tables.sql", "drop table\tx;")
    return str(tmp_path / "META")


def test_a_release(release):
    first, second, _ = rows(release)
    assert (first["id"], first["names"], first["types"]) == ("C1", ["Zorbol", '"β" zorbol'], ["T109"])
    assert (first["xrefs"], first["definitions"]) == (["MESH:D1", "C9"], [("mesh", "An invented alcohol & drug.")])
    assert (second["names"], second["definitions"]) == (["NA"], [("umls", "If a < b.")])


def test_parts_may_be_split_anywhere(release, write, tmp_path):
    for table, text in RELEASE.items():
        data = text.replace("\n", "\r\n").encode()
        cut = data.find("β".encode()) + 1 or 7
        write(f"parts/{table}.RRF.ab.gz", gzip.compress(data[cut:]))
        write(f"parts/{table}.RRF.aa.gz", gzip.compress(data[:cut]))
    assert rows(str(tmp_path / "parts")) == rows(release)


def test_types_take_in_their_descendants_and_sources_select_concepts(release):
    assert [(row["id"], *row["types"]) for row in rows(release, types=["t103"])] == [("C1", "T103"), ("C2", "T103")]
    [row] = rows(release, types=["T103"], sources=["msh"])
    assert row["names"] == ["Zorbol", '"β" zorbol']


def test_definitions_are_lent_by_cross_reference(release, write):
    leads = write("leads.jsonl", '{"id": "MESH:D3", "name": "x", "definitions": {"wikipedia": "An itch."}}')
    assert [(row["names"], row["definitions"]) for row in rows(release, definitions=leads)][2:] == [
        (["Zorbitis"], [("wikipedia", "An itch.")])
    ]
    with pytest.raises(InputError, match="defines none"):
        rows(write("v.csv", "id,name\n1,zinc\n"), definitions=leads)


def test_a_cut_release_is_refused(release, write):
    with pytest.raises(InputError, match="no MRCONSO"):
        rows(f"{release}/MRSTY.RRF")
    write("META/MRCONSO.RRF", RELEASE["MRCONSO"][:-20])
    with pytest.raises(InputError, match=r"MRCONSO\.RRF, row 6 has"):
        rows(release)


ONTOLOGY = r"""format-version: 1.2

[Term]
id: Z:1 ! first
synonym: "zorbic \"itch\"" EXACT [] {source="x"}
name: Zorbitis {acute} ! a comment
synonym: "itch" BROAD []
def: "An itch,\nof zorbs." [PMID:1]
alt_id: Z:7
xref: UMLS:C3 "a label"

[Typedef]
id: part_of
name: part of

[Term]
id: Z:2
name: obsolete zorbosis
is_obsolete: true
"""


@pytest.mark.parametrize("text", [ONTOLOGY, "\ufeff" + ONTOLOGY.replace("\n", "\r\n")])
def test_obo(write, text):
    [row] = rows(write("z.txt", text))
    assert (row["id"], row["names"], row["xrefs"]) == ("Z:1", ["Zorbitis {acute}", 'zorbic "itch"'], ["Z:7", "UMLS:C3"])
    assert row["definitions"] == [("obo", "An itch, of zorbs.")]


def test_real_samples(data):
    for sample in ("rrf_xmen", "rrf_scispacy", "hp_first300.obo.gz"):
        found = rows(str(data / "kb/samples" / sample))
        assert all(row["id"] and row["names"] for row in found)
        assert any(row["definitions"] for row in found)
