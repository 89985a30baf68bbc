"""Ontologies in the OBO format, such as HPO, Mondo, ChEBI and GO."""

import re
from collections.abc import Iterator

from ditrain.errors import InputError
from ditrain.formats.streams import numbered_lines
from ditrain.vocabulary.entity import Entity

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_PLAIN = re.compile(r"((?:[^\\]|\\.)*?)(?:\s+\{[^{}]*=[^{}]*\})?(?:\s+!.*)?")
_ESCAPED = re.compile(r"\\(.)")

Stanza = list[tuple[int, str, str]]


def read(path: str) -> Iterator[Entity]:
    """Leaves out obsolete terms, and synonyms that are marked as meaning something broader or narrower."""
    for stanza in _terms(path):
        entity = Entity(None, [])
        for number, tag, value in stanza:
            if tag in ("def", "synonym"):
                if not (quoted := _QUOTED.match(value)):
                    raise InputError(f"{path}, line {number}: the {tag} is not in double quotes. Add them.")
                if tag == "def":
                    entity.definitions["obo"] = _unescaped(quoted[1])
                elif quoted[2] not in ("BROAD", "NARROW"):
                    entity.names.append(_unescaped(quoted[1]))
            elif tag == "name":
                entity.names.insert(0, _plain(value))
            elif tag == "id":
                entity.id = _plain(value)
            elif tag in ("alt_id", "xref") and value:
                entity.xrefs.append(_unescaped(value.split()[0]))
        if not any(tag == "is_obsolete" and value.startswith("true") for _, tag, value in stanza):
            yield entity


def _terms(path: str) -> Iterator[Stanza]:
    stanza: Stanza | None = None
    for number, line in numbered_lines(path):
        if line.lstrip().startswith("["):
            yield from [stanza] if stanza else []
            stanza = [] if line.strip() == "[Term]" else None
        elif stanza is not None:
            tag, _, value = line.partition(":")
            stanza.append((number, tag.strip(), value.strip()))
    yield from [stanza] if stanza else []


def _plain(value: str) -> str:
    """Without its qualifiers and its comment."""
    match = _PLAIN.fullmatch(value)
    return _unescaped(match[1] if match else value)


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: " " if match[1] in "nWt" else match[1], text)
