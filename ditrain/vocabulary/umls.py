"""The UMLS Metathesaurus in Rich Release Format: whole files, or the split and gzipped parts of a full release."""

import html
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain

from ditrain.errors import InputError
from ditrain.formats.streams import open_bytes, plain_name
from ditrain.vocabulary.entity import Entity

_FILE = re.compile(r"(\w+)\.RRF(?:\.[a-z]{2})?", re.IGNORECASE)
_COLUMNS = {"MRCONSO": 18, "MRDEF": 8, "MRSTY": 6, "MRCUI": 7}
_TAG = re.compile(r"</?(?:a|b|br|div|em|h\d|i|li|ol|p|span|strong|sub|sup|u|ul)\b[^<>]*>")
_CHUNK = 1 << 24


def table_of(path: str) -> str | None:
    match = _FILE.fullmatch(plain_name(path))
    return match[1].upper() if match else None


def read(files: Sequence[str], sources: Sequence[str], types: Sequence[str]) -> list[Entity]:
    """The concepts that have an English name. With `sources`, those that one of them has, with all of their names."""
    if not any(table_of(file) == "MRCONSO" for file in files):
        raise InputError(f"{files[0]} has no MRCONSO.RRF beside it. Give the release's META folder.")
    concepts, foreign = _concepts(_rows(files, "MRCONSO"), {source.upper() for source in sources})
    if not concepts:
        raise InputError(
            f"MRCONSO has no English names{' from ' * bool(sources)}{', '.join(sources)}. Check the files."
        )
    _add_types(concepts, _rows(files, "MRSTY"), {kind.upper() for kind in types})
    for cui, _, _, _, source, text, suppress, *_ in _rows(files, "MRDEF"):
        # MRDEF has no language column. MeSH's translations are sources of their own.
        if suppress == "N" and source not in foreign and (concept := concepts.get(cui)):
            plain = " ".join(html.unescape(_TAG.sub(" ", text)).split())
            concept.definitions.setdefault("mesh" if source == "MSH" else "umls", plain)
    for retired, _, relation, _, _, current, *_ in _rows(files, "MRCUI"):
        if relation == "SY" and (concept := concepts.get(current)):
            concept.xrefs.append(retired)
    return list(concepts.values())


def _concepts(rows: Iterator[list[str]], sources: set[str]) -> tuple[dict[str, Entity], set[str]]:
    """The concepts by id, and the sources that have names in other languages only."""
    concepts: dict[str, Entity] = {}
    english, others, chosen = set[str](), set[str](), set[str]()
    for cui, language, status, _, form, _, preferred, _, _, _, _, source, _, code, name, _, suppress, *_ in rows:
        (english if language == "ENG" else others).add(source)
        if language != "ENG" or suppress != "N":
            continue
        concept = concepts.get(cui) or concepts.setdefault(cui, Entity(cui, []))
        if (status, form, preferred) == ("P", "PF", "Y"):
            concept.names.insert(0, name)
        elif name not in concept.names[-8:]:  # many sources repeat a name, and the rows of one name are together
            concept.names.append(name)
        if source in sources:
            chosen.add(str(concept.id))
        if source == "MSH" and code != "NOCODE" and f"MESH:{code}" not in concept.xrefs:
            concept.xrefs.append(f"MESH:{code}")
    return {cui: concepts[cui] for cui in concepts if cui in chosen} if sources else concepts, others - english


def _add_types(concepts: dict[str, Entity], rows: Iterator[list[str]], wanted: set[str]) -> None:
    """A type that lies under a wanted one becomes it, as in MedMentions."""
    places: dict[str, str] = {}
    for cui, kind, place, *_ in rows:
        places[kind] = f"{place[:1]}.{place[1:]}.".replace("..", ".")  # A1.2 is under A
        if concept := concepts.get(cui):
            concept.types.append(sys.intern(kind))
    roots = sorted(wanted & places.keys(), key=lambda kind: (-len(places[kind]), kind))  # nearest first
    raised = {kind: next((r for r in roots if place.startswith(places[r])), kind) for kind, place in places.items()}
    for concept in concepts.values() if roots else []:
        concept.types = sorted(map(raised.__getitem__, concept.types), key=lambda kind: kind not in wanted)


def _rows(files: Sequence[str], table: str) -> Iterator[list[str]]:
    parts = sorted((file for file in files if table_of(file) == table), key=plain_name)
    for number, line in enumerate(_lines(parts), 1):
        try:
            cells = line.decode().removeprefix("\ufeff").split("|")
        except UnicodeDecodeError:
            raise InputError(f"{parts[0]}, row {number} is not UTF-8. Export the release in UTF-8.") from None
        if len(cells) == _COLUMNS[table] + 1:
            yield cells
        elif line.strip():
            raise InputError(
                f"{' + '.join(parts)}, row {number} has {len(cells) - 1} of {table}'s {_COLUMNS[table]} columns. "
                "Is a file cut off, or a part missing? Unpack the release again."
            )


def _lines(parts: Sequence[str]) -> Iterator[bytes]:
    """A release is split anywhere, even inside a character."""
    rest = b""
    for chunk in chain.from_iterable(map(_chunks, parts)):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
    yield rest


def _chunks(path: str) -> Iterator[bytes]:
    with open_bytes(path) as stream:
        while chunk := stream.read(_CHUNK):
            yield chunk
