import gzip

import pytest

from ditrain import InputError
from ditrain.formats.reading import read_file, read_files
from tests.support import citation, medline

MANY = medline(*(citation(n, f"Title {n}.", "Words and more words. " * 20) for n in range(1, 4001)))


def test_markup_sections_and_nested_pmids(write):
    record = """<PubmedArticle><MedlineCitation Status="In-Process">
      <CommentsCorrectionsList><CommentsCorrections><PMID>9</PMID></CommentsCorrections></CommentsCorrectionsList>
      <PMID>7</PMID><Article><ArticleTitle><i>In</i> <i>vivo</i> CO<sub>2</sub> &lt; &#946;</ArticleTitle><Abstract>
      <AbstractText Label="AIM">Find <mml:math>
          <mml:mi>x</mml:mi>
      </mml:math>.</AbstractText><AbstractText Label="EMPTY"/><AbstractText Label=""><b>Done.</b></AbstractText>
      </Abstract></Article></MedlineCitation></PubmedArticle>"""
    [document] = read_file(write("a.xml", medline(record)))
    assert (document.id, document.title) == ("7", "In vivo CO2 < β")
    assert document.text == "In vivo CO2 < β AIM: Find x . Done."


def test_a_reference_does_not_lend_its_pmid(write):
    cited = '<Reference><PMID>8</PMID><ArticleIdList><ArticleId IdType="pubmed">9</ArticleId></ArticleIdList>'
    references = f"<PubmedData><ReferenceList>{cited}</Reference></ReferenceList></PubmedData>"
    record = citation(7, "Own").replace("</PubmedArticle>", f"{references}</PubmedArticle>")
    assert [(d.id, d.text) for d in read_file(write("a.xml", medline(record)))] == [("7", "Own")]


def test_books_empty_titles_and_the_old_root(write):
    book = "<PubmedBookArticle><BookDocument><PMID>2</PMID><Book><BookTitle>B</BookTitle></Book></BookDocument>"
    new = write("new.xml", medline(citation(1, "", "Only text."), f"{book}</PubmedBookArticle>"))
    old = "<MedlineCitation><PMID>3</PMID><Article><ArticleTitle>Old</ArticleTitle></Article></MedlineCitation>"
    old = write("old.xml", f"<MedlineCitationSet>{old}</MedlineCitationSet>")
    assert [(d.id, d.text) for d in read_files([new, old])] == [("1", "Only text."), ("2", "B"), ("3", "Old")]


def test_a_file_of_many_chunks(write):
    documents = read_file(write("a.xml.gz", gzip.compress(MANY.encode())))
    assert [document.id for document in documents] == [str(n) for n in range(1, 4001)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(MANY.encode())[:-200], "is cut off"),
        (MANY.replace("Title 3000.</ArticleTitle>", "</Oops>"), "line 3003: broken"),
        (MANY[: MANY.index("<DeleteCitation>")], "cut-off XML"),
        (medline(citation("x", "T")), "PMID is 'x'"),
        (medline(citation(1, "é")).encode("latin-1"), "not UTF-8"),
        ("<!DOCTYPE html><html>Not found</html>", "root is <html>"),
        ("", "not Medline XML"),
    ],
    ids=range(7),
)
def test_damage_is_named(write, content, message):
    with pytest.raises(InputError, match=f"bad.xml.*{message}"):
        list(read_file(write("bad.xml", content)))


def test_real_files(data):
    assert sum(1 for _ in read_file(str(data / "medline/pubmed21n1298.xml.gz"))) == 5207
    for file in (data / "medline/small").glob("*.xml*"):
        assert any(document.text for document in read_file(str(file))), file
