"""Vocabularies in tables, as CTD publishes them and as people save them, and plain lists of names."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ditrain.errors import InputError
from ditrain.formats.tables import MISSING, QUOTED, Header, Table, headed_tables, tables_in, unquoted, unspoilt
from ditrain.vocabulary.entity import Entity

_HEADINGS = {
    "name": "name names preferredname preferredlabel chemicalname diseasename term drugname compoundname label",
    "id": "id identifier conceptid cui code chemicalid diseaseid",
    "synonyms": "synonyms synonym aliases meshsynonyms ctdcuratedsynonyms",
    "types": "type types entitytype",
    "trees": "trees treenumbers",
    "xrefs": "xrefs altids altdiseaseids",
    "definition": "definition definitions",
    "obsolete": "obsolete",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_ID_HEADING = re.compile(r"(?i:[ _-]id)\W*$|[a-z]ID\W*$")  # mesh_id, DrugBank ID; not acid
_NUMBERED_SYNONYM = re.compile(r"(?:synonym|alias)\d*")
_ANOTHERS_ID = re.compile(r"parent|category|group|type|source")
_SEMICOLON = re.compile(r";(?![^()]{0,40}\))")  # separates names where a table has no bars, but not in t(9;22)
_ROWS_TO_TELL_BY = 1000
_LONE_HEADING = re.compile(r"(?:chemical|compound|drug|disease|gene|protein|specie|substance)s?", re.IGNORECASE)


def read(path: str) -> Iterator[Entity]:
    headed = headed_tables(path, _header_roles)
    for table, header in headed:
        yield from _entities(table, header)
    if len(lists := [] if headed else tables_in(path)) > 1:
        raise InputError(f"{path} has several sheets, and none has a column called 'name'. Add a header with one.")
    for table in lists:
        yield from _read_list(table)


def _entities(table: Table, header: Header) -> Iterator[Entity]:
    roles, source = _roles(header), "mesh" if header.cells[0].startswith("#") else "table"  # CTD comments its header
    if roles.count("id") > 1 and "id" not in header.headings:
        rivals = " and ".join(cell.strip() for cell, role in zip(header.cells, roles, strict=True) if role == "id")
        raise InputError(f"{table.place} has the columns {rivals}. Rename the one to link to as id.")
    rows = table.rows(header)
    first = list(islice(rows, _ROWS_TO_TELL_BY))
    barred = any("|" in cell for _, cells in first for cell in cells) or source == "mesh"
    for place, cells in chain(first, rows):
        row: dict[str | None, list[str]] = {}
        for role, cell in zip(roles, cells, strict=False):
            if cell := cell.strip():
                parts = [cell] if role in ("name", "id", "definition") else cell.split("|")
                parts = _SEMICOLON.split(cell) if role == "synonyms" and not barred and len(parts) == 1 else parts
                row.setdefault(role, []).extend(filter(None, map(str.strip, parts)))
        if row.get("obsolete", [""])[0].lower() == "true":
            continue
        yield Entity(
            id=None if (id := row.get("id", [""])[0]) in MISSING else unspoilt(id, place),
            names=[unspoilt(name, place) for name in row.get("name", []) + row.get("synonyms", [])],
            types=row.get("types", []),
            trees=row.get("trees", []),
            xrefs=row.get("xrefs", []),
            definitions={source: row["definition"][0]} if "definition" in row else {},
        )


def _header_roles(table: Table, line: Header) -> set[str]:
    """None unless the line names a name column. In a list of names, "Term" and "Birth, Term" are names."""
    roles, alone = set(filter(None, _roles(line))), len(line.cells) == 1
    tabular = table.kind in ("csv", "tsv") or (line.separator == "\t" and not alone)
    leads = line.first and (tabular or alone or line.headings[0] == "name")
    plain = leads or (tabular and "name" in line.headings) or len(roles) > 1
    return roles if "name" in roles and plain else set()


def _roles(header: Header) -> list[str | None]:
    """One column is the name and one the id. Beside `name`, a `label` is something else."""
    headings = header.headings
    if headings[:2] == ["classid", "preferredlabel"]:  # BioPortal's, whose CUI column is mostly empty
        headings[0] = "id"
    roles = ["synonyms" if _NUMBERED_SYNONYM.fullmatch(heading) else _ROLES.get(heading) for heading in headings]
    for role in ("name", "id"):
        best = next((heading for heading in _HEADINGS[role].split() if heading in headings), None)
        roles = [
            None if mine == role and heading != best else mine for mine, heading in zip(roles, headings, strict=True)
        ]
    others = [n for n, cell in enumerate(header.cells) if _ID_HEADING.search(cell) and not roles[n]]
    own = [n for n in others if not _ANOTHERS_ID.match(headings[n]) and "id" not in roles]
    for n in [n for n in own if not headings[n].startswith("tax")] or own:  # beside a gene's id, that of its species
        roles[n] = "id"
    return roles


def _read_list(table: Table) -> Iterator[Entity]:
    with table.open() as file:
        names = ((number, name) for number, line in enumerate(file, 1) if (name := line.strip()))
        for row, (number, name) in enumerate(each for each in names if not each[1].startswith("# ")):
            separated = table.kind == "csv" and re.search("[,;]", QUOTED.sub("", name))
            if "\t" in name or separated:
                raise InputError(
                    f"{table.place}, line {number} has several columns, but no header calls one of them 'name'. "
                    "Add a header with name and, if you have them, id, synonyms and type."
                )
            if row or not _LONE_HEADING.fullmatch(unquoted(name)):
                yield Entity(None, [unspoilt(unquoted(name), f"{table.place}, line {number}")])
