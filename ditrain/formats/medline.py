"""Medline XML: baseline and update files, E-utilities replies, books, and the layout before 2017."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ditrain.documents import Document
from ditrain.errors import InputError
from ditrain.formats import xml
from ditrain.formats.streams import head

ROOTS = ("PubmedArticleSet", "MedlineCitationSet", "PubmedBookArticleSet")
MAX_PMID = 999_999_999

_CITATIONS = xml.query("PubmedArticle/MedlineCitation | MedlineCitation | PubmedBookArticle/BookDocument")
_DELETED = xml.query("DeleteCitation/PMID | DeleteDocument/PMID")
_TITLES = [xml.query(path) for path in ("ArticleTitle", "VernacularTitle", "Book/BookTitle")]
_INDENTATION = re.compile(r"(?<!\s)[^\S\n]*+\n\s*")


@dataclass
class Ledger:
    """What one file says about PMIDs: an entry for each citation, in order, and the deletions."""

    pmids: list[int] = field(default_factory=list)
    versions: list[int] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)


def read(path: str, ledger: Ledger | None = None) -> Iterator[Document]:
    """Yields every citation, superseded ones too. `ditrain.corpus.revisions` tells which are live."""
    ledger = ledger or Ledger()
    closing = ("MedlineCitation",) if _is_old(path) else ("PubmedArticle", "PubmedBookArticle")
    for root in xml.chunks(path, closing):
        citations = _CITATIONS.evaluate_node_set(root)
        citations.sort()
        with xml.in_utf8(path):
            for found in citations:
                citation = found.node()
                pmid = citation.child("PMID")
                ledger.pmids.append(_number(path, pmid.child_value()))
                ledger.versions.append(pmid.attribute("Version").as_int(1))
                yield _document(str(ledger.pmids[-1]), citation.child("Article") or citation)
            ledger.deleted += [_number(path, pmid) for pmid in xml.strings(root, _DELETED)]


def _is_old(path: str) -> bool:
    return xml.root_name(head(path)) == "MedlineCitationSet"


def _number(path: str, pmid: str) -> int:
    if not pmid.strip().isdecimal() or int(pmid) > MAX_PMID:
        raise InputError(f"{path} has a citation whose PMID is {pmid!r}. Give it a number up to {MAX_PMID}.")
    return int(pmid)


def _document(pmid: str, article: xml.Node) -> Document:
    title = ""
    for candidate in _TITLES:
        if title := _tidy(candidate.evaluate_string(article)):
            break
    sections = []
    section = article.child("Abstract").child("AbstractText")
    while section:
        if text := _tidy(xml.text_of(section)):
            label = section.attribute("Label").value().strip()
            sections.append(f"{label}: {text}" if label and label != "UNLABELLED" else text)
        section = section.next_sibling("AbstractText")
    return Document.titled(pmid, title, " ".join(sections))


def _tidy(text: str) -> str:
    """Line breaks in an element are the file's indentation, around MathML above all."""
    return (_INDENTATION.sub(" ", text) if "\n" in text else text).strip()
