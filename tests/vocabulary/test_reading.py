import pytest

from ditrain import InputError
from ditrain.settings.inputs import VocabularySettings
from ditrain.vocabulary.reading import read_vocabulary

DESCRIPTORS = """<?xml version="1.0"?><DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D1</DescriptorUI><DescriptorName><String>Zorbol</String></DescriptorName>
<TreeNumberList><TreeNumber>D02.1</TreeNumber></TreeNumberList><ConceptList><Concept PreferredConceptYN="Y">
<ScopeNote>An invented
 alcohol. </ScopeNote><TermList><Term><String>Zorbyl Alcohol</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord>
<DescriptorRecord><DescriptorUI>D2</DescriptorUI><DescriptorName><String>Zorbitis</String></DescriptorName>
<TreeNumberList><TreeNumber>C01.1</TreeNumber></TreeNumberList></DescriptorRecord></DescriptorRecordSet>"""
SUPPLEMENTS = """<SupplementalRecordSet><SupplementalRecord SCRClass="1"><SupplementalRecordUI>C1</SupplementalRecordUI>
<SupplementalRecordName><String>methylzorbol</String></SupplementalRecordName><HeadingMappedToList><HeadingMappedTo>
<DescriptorReferredTo><DescriptorUI>*D1</DescriptorUI></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
</SupplementalRecord></SupplementalRecordSet>"""


def rows(*files, **settings):
    return read_vocabulary(VocabularySettings(files=list(files), **settings)).table.to_pylist()


@pytest.mark.parametrize(
    "content",
    [
        'id,name,synonyms\n1,"2,4-D",NA|None\n2,null,\n',
        '\ufeffID;Name;Synonyms\r\n1;"2,4-D";NA | None\r\n;;\r\n\r\n2;null;\r\n',
        'My chemicals\n\nname\tid\tsynonyms\tnotes\n2,4-D\t1\tNA|None\t"unclosed\nnull\t2\n',
        'id, name, synonyms, notes\n1, "2,4-D", NA|None,"two\nlines"\n2, null,,',
        'label,mesh_id,name,synonyms\nX,1,"2,4-D",NA|None\nX,2,null,\n',
        'id,name\n1,"2,4-D"\n2,null\n1,NA\n1,None\n',
        "# CTD\n# Fields:\n# ChemicalName\tChemicalID\tMESHSynonyms\tCTDCuratedSynonyms\n#\n"
        "2,4-D\t1\tNA\tNone\nnull\t2\t\t\n",
        '{"id": 1, "name": "2,4-D", "aliases": ["NA", "None"]}\n{"concept_id": "2", "canonical_name": "null"}',
    ],
)
def test_tables_as_people_save_them(write, content):
    found = [(row["id"], row["names"]) for row in rows(write("v.csv", content))]
    assert found == [("1", ["2,4-D", "NA", "None"]), ("2", ["null"])]


def test_a_quote_that_starts_a_tsv_field_is_text(write):
    found = rows(write("v.tsv", 'id\tname\tsynonyms\n1\t"odd zorbol\t"Z" salt\n2\ttin\t"open\n3\tzinc"\t\n'))
    assert [row["names"] for row in found] == [['"odd zorbol', '"Z" salt'], ["tin", '"open'], ['zinc"']]


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("v.csv", "id,name\n#N/A,zinc\n#N/A,tin\n", [None, None]),
        ("v.csv", "name,parent_id\nzinc,7\ntin,7\n", [None, None]),
        ("v.csv", "Drug\nzinc\ntin\n", [None, None]),
        ("v.csv", "Chemicals\nname\nzinc\ntin\n", [None, None]),
        ("v.txt", "# Drugs\nzinc\n# more\ntin\n", [None, None]),
        ("v.csv", "name,cui,class_id\nzinc,a,1\ntin,b,1\n", ["a", "b"]),
        ("v.csv", "id,term,drug_name\na,zinc,x\nb,tin,y\n", ["a", "b"]),
        ("v.csv", "tax_id,name\n1,zinc\n2,tin\n", ["1", "2"]),
        ("v.csv", "tax_id,GeneID,name\n1,a,zinc\n1,b,tin\n", ["a", "b"]),
        ("v.txt", "name,cas\nzinc,7440-66-6\ntin,7440-31-5\n", [None, None]),
        ("v.csv", "Class ID,Preferred Label,Obsolete,CUI\na,zinc,false,\nb,old,true,\nc,tin,false,C1\n", ["a", "c"]),
    ],
)
def test_headings_and_placeholders_are_not_data(write, name, content, ids):
    assert [(row["id"], *row["names"]) for row in rows(write(name, content))] == [(ids[0], "zinc"), (ids[1], "tin")]


def test_a_folder_lends_definitions_though_one_of_its_files_has_none(write, tmp_path):
    write("mesh/supp.xml", SUPPLEMENTS), write("mesh/desc.xml", DESCRIPTORS)
    [row] = rows(write("v.csv", "id,name\nMESH:D1,zorbol\n"), definitions=str(tmp_path / "mesh"))
    assert row["definitions"] == [("mesh", "An invented alcohol.")]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("name,synonyms\na,b; t(9;22);c\n", ["a", "b", "t(9;22)", "c"]),
        ("name,synonyms\na,b;c\nd,e|f\n", ["a", "b;c"]),
        ("name,Synonym 1,synonym_2\na,b,c\n", ["a", "b", "c"]),
    ],
)
def test_synonyms_as_people_list_them(write, content, names):
    assert rows(write("v.csv", content))[0]["names"] == names


def test_a_list_of_names(write):
    found = rows(write("v.txt", '2,4-D\n\n"odd name\nLabel\n'))
    assert [(row["id"], *row["names"]) for row in found] == [(None, "2,4-D"), (None, '"odd name'), (None, "Label")]


def test_a_name_is_not_taken_for_a_header(write):
    assert [row["names"] for row in rows(write("v.txt", "Birth, Term\nLabel, Drug\n"))] == [
        ["Birth, Term"],
        ["Label, Drug"],
    ]


def test_mesh_supplements_take_the_branches_of_their_headings(write):
    files = write("supp.xml", SUPPLEMENTS), write("desc.xml", DESCRIPTORS)
    supplement, descriptor = rows(*files, branches=["d02"])
    assert (supplement["id"], supplement["types"]) == ("MESH:C1", ["Chemical"])
    assert descriptor["names"] == ["Zorbol", "Zorbyl Alcohol"]
    assert descriptor["definitions"] == [("mesh", "An invented alcohol.")]
    assert [row["id"] for row in rows(*files, types=["disease"])] == ["MESH:D2"]
    assert [row["id"] for row in rows(*files, exclude_branches=["D"])] == ["MESH:D2"]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("", {}, "holds no names"),
        ("id,name\n", {}, "holds no names"),
        ("code,thing\n1,zinc\n", {}, "no header calls one of them 'name'"),
        ("id,name\n1,2,4-D\n", {}, "line 2 has 3 cells"),
        ("id\tname\ttype\n1\tzinc\tX\n2\tti", {}, "line 3 is cut off"),
        ('id,name\n1,"zinc\n2,tin\n', {}, "line 2.*Close the quote"),
        ('id\tname\ttype\n1\t"two\nlines\tX\n', {}, "line 2 ends inside a quoted cell"),
        ("name\nTP53\n2-Sep\n", {}, "line 3.*turned a name into 2-Sep"),
        ("name,mesh_id,drugbank_id\nzinc,1,2\n", {}, "mesh_id and drugbank_id"),
        ("name\n" + "x" * 6000, {}, "over the limit"),
        ("name,type\nzinc,Metal\n", {"types": ["Drug"]}, "Its types are: Metal"),
        ("name\nzinc\n", {"branches": ["D01"]}, "no MeSH tree numbers"),
    ],
    ids=range(12),
)
def test_bad_vocabularies_are_named(write, content, settings, message):
    with pytest.raises(InputError, match=f"v.csv.*{message}"):
        rows(write("v.csv", content), **settings)


def test_real_files(data):
    files = [*(data / "dictionaries/mesh_xml").iterdir(), *(data / "dictionaries/ctd").glob("CTD*")]
    for file in [*files, data / "dictionaries/medic_2012.tsv.gz", data / "kb/samples/xmen_scispacy_kb.jsonl"]:
        assert all(row["id"] and row["names"] for row in rows(str(file))), file
