"""Reads vocabulary files of any kind, joins their entities by id, and filters them."""

from collections.abc import Iterator

from ditrain import storage
from ditrain.documents import UNTYPED
from ditrain.errors import InputError
from ditrain.formats import xml
from ditrain.formats.streams import head, is_json, suffix
from ditrain.memory import collector_paused
from ditrain.settings import VocabularySettings
from ditrain.vocabulary import jsonl, mesh, tables
from ditrain.vocabulary.entity import MAX_NAME, Entity
from ditrain.vocabulary.store import Vocabulary


@collector_paused()
def read_vocabulary(settings: VocabularySettings) -> Vocabulary:
    joined: dict[object, Entity] = {}
    for path in storage.expand(settings.files):
        for entity in _named_entities(path):
            known = joined.setdefault(entity.id or len(joined), entity)
            if known is not entity:
                known.absorb(entity)
    mesh.inherit_trees(joined)
    for entity in joined.values():
        entity.names = list(dict.fromkeys(entity.names))
        entity.types = list(dict.fromkeys(entity.types or mesh.branch_types(entity.trees)))
    kept = _filtered(list(joined.values()), settings)
    for entity in kept:
        entity.types = [settings.label] if settings.label else entity.types or [UNTYPED]
    excluded = (entity for entity in joined.values() if _under(entity, settings.exclude_branches))
    return Vocabulary.of(kept, [name for entity in excluded for name in entity.names])


def _under(entity: Entity, branches: list[str]) -> bool:
    """`A+B` is what lies under both."""
    trees = " " + " ".join(entity.trees)
    return any(all(f" {part}" in trees for part in branch.split("+")) for branch in branches)


def _named_entities(path: str) -> Iterator[Entity]:
    empty = True
    for entity in _read(path):
        entity.names = [name for name in entity.names if name.strip()]
        if not entity.names:
            continue
        if len(longest := max(entity.names, key=len)) > MAX_NAME:
            raise InputError(
                f"{path}: the name {longest[:40]!r}... is over the limit of {MAX_NAME:,} characters. "
                "Is this file a vocabulary?"
            )
        empty = False
        yield entity
    if empty:
        raise InputError(f"{path} holds no names. Give one name a line, or a table with a name column.")


def _read(path: str) -> Iterator[Entity]:
    start = head(path)
    if xml.root_name(start) in mesh.ROOTS:
        return mesh.read(path)
    if is_json(path, start):
        return jsonl.read(path)
    markup = start.lower().startswith(("<?xml", "<!doctype", "<html", "format-version:", "[term]"))
    if markup or "\0" in start or suffix(path) in ("rrf", "obo"):
        raise InputError(
            f"{path} is not a vocabulary that ditrain reads. Give MeSH XML, CTD, JSONL, a CSV or TSV "
            "table, or a list of names, in UTF-8."
        )
    return tables.read(path)


def _filtered(entities: list[Entity], settings: VocabularySettings) -> list[Entity]:
    """Entities that have no tree numbers at all, as in a list of extra names, pass the branch filter."""
    wanted, types = settings.branches, {kind.lower() for kind in settings.types}
    if wanted and not any(entity.trees for entity in entities):
        raise InputError(
            f"Cannot keep the branches {', '.join(wanted)}: {', '.join(settings.files)} has no MeSH tree "
            "numbers. Add MeSH's descriptor file, or drop the filter (vocabulary.branches=[])."
        )

    def passes(entity: Entity) -> bool:
        if types and types.isdisjoint(map(str.lower, entity.types)):
            return False
        if not entity.trees:
            return not wanted or not any(xref.startswith(mesh.MAPPED_TO) for xref in entity.xrefs)
        return (not wanted or _under(entity, wanted)) and not _under(entity, settings.exclude_branches)

    kept = list(filter(passes, entities))
    if not kept:
        present = sorted({kind for entity in entities for kind in entity.types})
        raise InputError(
            f"No entity of {', '.join(settings.files)} is in the branches and types asked for. "
            f"Its types are: {', '.join(present[:30]) or 'none'}. Widen the filter."
        )
    return kept
