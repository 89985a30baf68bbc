"""Vocabularies in tables, as CTD publishes them and as people save them, and plain lists of names."""

import re
from collections.abc import Iterator

from ditrain.errors import InputError
from ditrain.formats.tables import QUOTED, SPOILT, Header, Table, headed_tables, tables_in, unquoted
from ditrain.vocabulary.entity import Entity

_HEADINGS = {
    "name": "name names preferredname preferredlabel chemicalname diseasename term label",
    "id": "id identifier conceptid cui code chemicalid diseaseid",
    "synonyms": "synonyms synonym aliases meshsynonyms ctdcuratedsynonyms",
    "types": "type types entitytype",
    "trees": "trees treenumbers",
    "xrefs": "xrefs altids altdiseaseids",
    "definition": "definition",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_ID_HEADING = re.compile(r"(?i:[ _-]id)\W*$|[a-z]ID\W*$")  # mesh_id, DrugBank ID; not acid


def read(path: str) -> Iterator[Entity]:
    headed = headed_tables(path, _header_roles)
    for table, header in headed:
        yield from _entities(table, header)
    for table in [] if headed else tables_in(path):
        yield from _read_list(table)


def _entities(table: Table, header: Header) -> Iterator[Entity]:
    roles, source = _roles(header), "mesh" if header.cells[0].startswith("#") else "table"  # CTD comments its header
    for place, cells in table.rows(header):
        row: dict[str | None, list[str]] = {}
        for role, cell in zip(roles, cells, strict=False):
            if cell := cell.strip():
                parts = [cell] if role in ("name", "id", "definition") else cell.split("|")
                row.setdefault(role, []).extend(filter(None, map(str.strip, parts)))
        yield Entity(
            id=row.get("id", [None])[0],
            names=_checked(row.get("name", []) + row.get("synonyms", []), place),
            types=row.get("types", []),
            trees=row.get("trees", []),
            xrefs=row.get("xrefs", []),
            definitions={source: row["definition"][0]} if "definition" in row else {},
        )


def _header_roles(table: Table, line: Header) -> set[str]:
    """None unless the line names a name column. In a list of names, "Term" and "Birth, Term" are names."""
    roles, alone = set(filter(None, _roles(line))), len(line.cells) == 1
    tabular = table.kind in ("csv", "tsv") or (line.separator == "\t" and not alone)
    plain = (line.first and (tabular or alone)) or (tabular and "name" in line.headings) or len(roles) > 1
    return roles if "name" in roles and plain else set()


def _checked(names: list[str], place: str) -> list[str]:
    if spoilt := next((name for name in names if name.startswith(SPOILT)), None):
        raise InputError(
            f"{place}: a spreadsheet has turned a name into {spoilt}. Format it as text, and type it again."
        )
    return names


def _roles(header: Header) -> list[str | None]:
    """One column is the name and one the id. Beside `name`, a `label` is something else."""
    headings = header.headings
    roles = [_ROLES.get(heading) for heading in headings]
    for role in ("name", "id"):
        best = next((heading for heading in _HEADINGS[role].split() if heading in headings), None)
        roles = [
            None if mine == role and heading != best else mine for mine, heading in zip(roles, headings, strict=True)
        ]
    prefixed = [n for n, cell in enumerate(header.cells) if _ID_HEADING.search(cell) and not roles[n]]
    if "id" not in roles and len(prefixed) == 1:
        roles[prefixed[0]] = "id"
    return roles


def _read_list(table: Table) -> Iterator[Entity]:
    with table.open() as file:
        for number, line in enumerate(file, 1):
            name = line.strip()
            separated = table.kind == "csv" and re.search("[,;]", QUOTED.sub("", name))
            if "\t" in name or separated:
                raise InputError(
                    f"{table.place}, line {number} has several columns, but no header calls one of them 'name'. "
                    "Add a header with name and, if you have them, id, synonyms and type."
                )
            if name and not name.startswith("# "):
                yield Entity(None, _checked([unquoted(name)], f"{table.place}, line {number}"))
