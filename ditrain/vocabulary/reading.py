"""Reads vocabulary files of any kind, joins their entities by id, and filters them."""

from collections.abc import Iterable, Iterator

from ditrain import listing
from ditrain.collector import collector_paused
from ditrain.documents import UNTYPED
from ditrain.errors import InputError
from ditrain.formats import xml
from ditrain.formats.streams import head, is_json, suffix
from ditrain.settings.inputs import VocabularySettings
from ditrain.vocabulary import jsonl, mesh, obo, tables, umls
from ditrain.vocabulary.entity import MAX_NAME, Entity
from ditrain.vocabulary.filtering import filtered, is_under
from ditrain.vocabulary.store import Vocabulary


@collector_paused()
def read_vocabulary(settings: VocabularySettings) -> Vocabulary:
    joined: dict[object, Entity] = {}
    for entity in _entities(settings):
        known = joined.setdefault(entity.id or len(joined), entity)
        if known is not entity:
            known.absorb(entity)
    mesh.inherit_trees(joined)
    for entity in joined.values():
        entity.names = list(dict.fromkeys(entity.names))
        entity.types = list(dict.fromkeys(entity.types or mesh.branch_types(entity.trees)))
    kept = filtered(list(joined.values()), settings)
    for entity in kept:
        entity.types = [settings.label] if settings.label else entity.types or [UNTYPED]
    for path in settings.definitions:
        _lend_definitions(path, kept)
    excluded = (entity for entity in joined.values() if is_under(entity, settings.exclude_branches))
    return Vocabulary.of(kept, [name for entity in excluded for name in entity.names])


def _entities(settings: VocabularySettings) -> Iterator[Entity]:
    if release := [file for file in listing.expand(settings.files) if umls.table_of(file)]:
        yield from umls.read(release, settings.sources, settings.types)
    elif settings.sources:
        raise InputError("vocabulary.sources selects from UMLS, and no RRF file is given. Add them, or drop it.")
    for file in dict.fromkeys(file for path in settings.files for file in _beside_umls(listing.expand([path]))):
        yield from _named_entities(file)


def _beside_umls(files: list[str]) -> list[str]:
    """What else the folder of a release holds is its scripts and indexes."""
    folders = tuple({file.rpartition("/")[0] + "/" for file in files if umls.table_of(file)})
    return [file for file in files if not file.startswith(folders)]


def _lend_definitions(path: str, entities: Iterable[Entity]) -> None:
    lenders: dict[str | None, dict[str, str]] = {}
    for lender in (entity for file in listing.expand([path]) for entity in _named_entities(file) if entity.definitions):
        lenders[lender.id] = lender.definitions | lenders.get(lender.id, {})
    pairs = [(entity, lenders[id]) for entity in entities for id in (entity.id, *entity.xrefs) if id and id in lenders]
    if not pairs:
        raise InputError(f"{path} defines none of the vocabulary's ids or cross-references. Check how both write them.")
    for entity, definitions in pairs:
        entity.definitions = definitions | entity.definitions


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
    if suffix(path) == "xlsx":
        return tables.read(path)
    start = head(path)
    if xml.root_name(start) in mesh.ROOTS:
        return mesh.read(path)
    if is_json(path, start):
        return jsonl.read(path)
    if suffix(path) == "obo" or start.lower().startswith(("format-version:", "[term]")):
        return obo.read(path)
    if start.lower().startswith(("<?xml", "<!doctype", "<html")) or "\0" in start or umls.table_of(path):
        raise InputError(
            f"{path} is not a vocabulary that ditrain reads. Give MeSH XML, CTD, OBO, JSONL, a CSV, TSV or xlsx "
            "table, or a list of names, in UTF-8."
        )
    return tables.read(path)
