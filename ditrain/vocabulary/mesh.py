"""MeSH XML: descriptors and supplementary records."""

from collections.abc import Iterator

from ditrain.formats import xml
from ditrain.vocabulary.entity import Entity

ROOTS = ("DescriptorRecordSet", "SupplementalRecordSet")

_RECORDS = ("DescriptorRecord", "SupplementalRecord")
_ID = xml.query("normalize-space(DescriptorUI | SupplementalRecordUI)")
_NAMES = xml.query("DescriptorName/String | SupplementalRecordName/String | ConceptList/Concept/TermList/Term/String")
_NAME = xml.query("normalize-space(DescriptorName/String | SupplementalRecordName/String)")
_TREES = xml.query("TreeNumberList/TreeNumber")
_HEADINGS = xml.query("HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
_SCOPE_NOTE = xml.query("normalize-space(ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote)")
_SUPPLEMENT_TYPES = {1: "Chemical", 2: "Protocol", 3: "Disease", 4: "Organism"}
_BRANCH_TYPES = {"A": "Anatomy", "B": "Organism", "C": "Disease", "D": "Chemical", "F03": "Disease"}
MAPPED_TO = "MAPPED_TO:"


def read(path: str) -> Iterator[Entity]:
    for root in xml.chunks(path, _RECORDS):
        with xml.in_utf8(path):
            yield from (_entity(record) for record in root.children() if record.name() in _RECORDS)


def _entity(record: xml.Node) -> Entity:
    kind = _SUPPLEMENT_TYPES.get(record.attribute("SCRClass").as_int(0))
    note = _SCOPE_NOTE.evaluate_string(record)
    return Entity(
        id=f"MESH:{_ID.evaluate_string(record)}",
        names=[_NAME.evaluate_string(record), *xml.strings(record, _NAMES)],
        types=[kind] if kind else [],
        trees=xml.strings(record, _TREES),
        xrefs=[f"{MAPPED_TO}MESH:{heading.lstrip('*')}" for heading in xml.strings(record, _HEADINGS)],
        definitions={"mesh": note} if note else {},
    )


def inherit_trees(entities: dict[object, Entity]) -> None:
    """A supplementary record has no tree numbers: it takes those of the headings that it maps to."""
    for entity in entities.values():
        for xref in entity.xrefs:
            if xref.startswith(MAPPED_TO) and (heading := entities.get(xref.removeprefix(MAPPED_TO))):
                entity.trees += heading.trees


def branch_types(trees: list[str]) -> list[str]:
    return [kind for tree in trees if (kind := _BRANCH_TYPES.get(tree[:1]) or _BRANCH_TYPES.get(tree[:3]))]
