"""Vocabularies in tables, as CTD publishes them and as people save them, and plain lists of names."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ditrain.errors import InputError
from ditrain.formats.streams import open_text, suffix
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
_HEADER_WITHIN = 100
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


class _Header(NamedTuple):
    line: int
    separator: str
    roles: list[str | None]
    from_ctd: bool


def read(path: str) -> Iterator[Entity]:
    header = _find_header(path)
    if header is None:
        yield from _read_list(path)
        return
    for number, cells in _rows(path, header):
        if not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[len(header.roles) :])):
            raise InputError(
                f"{path}, line {number} has {len(cells)} cells, but the header has {len(header.roles)}. "
                f"Put quotes around a cell that holds {header.separator!r}."
            )
        row: dict[str | None, list[str]] = {}
        for role, cell in zip(header.roles, cells, strict=False):
            if cell := cell.strip():
                parts = [cell] if role in ("name", "id", "definition") else cell.split("|")
                row.setdefault(role, []).extend(filter(None, map(str.strip, parts)))
        source = "mesh" if header.from_ctd else "table"
        yield Entity(
            id=row.get("id", [None])[0],
            names=row.get("name", []) + row.get("synonyms", []),
            types=row.get("types", []),
            trees=row.get("trees", []),
            xrefs=row.get("xrefs", []),
            definitions={source: row["definition"][0]} if "definition" in row else {},
        )


def _find_header(path: str) -> _Header | None:
    """The first line that names a name column; comments and titles may stand above it."""
    with open_text(path) as file:
        lines = list(islice(file, _HEADER_WITHIN))
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    for number, line in filled:
        separator = max("\t,;|", key=line.count)
        cells = line.split(separator)
        headings = [re.sub(r'[\s_"#-]', "", cell.lower()) for cell in cells]
        roles = _roles(headings)
        prefixed = [n for n, cell in enumerate(cells) if _ID_HEADING.search(cell) and not roles[n]]
        if "id" not in roles and len(prefixed) == 1:
            roles[prefixed[0]] = "id"
        # In a list of names, "Term" and "Birth, Term" are names.
        tabular = suffix(path) in ("csv", "tsv") or "\t" in line
        first = number == filled[0][0] and (tabular or len(cells) == 1)
        if "name" in roles and (first or (tabular and "name" in headings) or len(set(roles) - {None}) > 1):
            return _Header(number, separator, roles, line.startswith("#"))
    return None


def _roles(headings: list[str]) -> list[str | None]:
    """One column is the name and one the id. Beside `name`, a `label` is something else."""
    roles = [_ROLES.get(heading) for heading in headings]
    for role in ("name", "id"):
        best = next((heading for heading in _HEADINGS[role].split() if heading in headings), None)
        roles = [
            None if mine == role and heading != best else mine for mine, heading in zip(roles, headings, strict=True)
        ]
    return roles


def _rows(path: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    with open_text(path) as file:
        lines = enumerate(islice(file, header.line, None), header.line + 1)
        for number, line in lines:
            if header.from_ctd and line.startswith("#"):
                continue
            if header.separator == "\t":
                cells = _split_tabs(line)
                if len(cells) < len(header.roles) and cells[-1].startswith('"') and cells[-1].count('"') % 2:
                    raise InputError(f"{path}, line {number} ends inside a quoted cell. Save the table as CSV.")
            else:
                while line.count('"') % 2 and len(line) < 100_000 and _opens_quote(line, header.separator):
                    if not (following := next(lines, None)):
                        break
                    line += following[1]
                cells = _split_quoted(line, header.separator, f"{path}, line {number}")
            if not line.endswith("\n") and len(cells) < len(header.roles) and line.strip():
                raise InputError(
                    f"{path}, line {number} is cut off: it has {len(cells)} of {len(header.roles)} cells. "
                    "Download or save the file again."
                )
            yield number, cells


def _opens_quote(line: str, separator: str) -> bool:
    return line.startswith('"') or f'{separator}"' in line


def _split_tabs(line: str) -> list[str]:
    """Published TSV has no quoting, so a quote is text unless it wraps the whole cell."""
    cells = line.removesuffix("\n").split("\t")
    return list(map(_unquoted, cells)) if '"' in line else cells


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _split_quoted(line: str, separator: str, place: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error as error:
        raise InputError(f"{place}: {error}. Close the quote, or double one that is text.") from None


def _read_list(path: str) -> Iterator[Entity]:
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            name = line.strip()
            separated = suffix(path) == "csv" and re.search("[,;]", _QUOTED.sub("", name))
            if "\t" in name or separated:
                raise InputError(
                    f"{path}, line {number} has several columns, but no header calls one of them 'name'. "
                    "Add a header with name and, if you have them, id, synonyms and type."
                )
            if name and not name.startswith("# "):
                yield Entity(None, [_unquoted(name)])
