"""Keeps the branches and types of a vocabulary that a recipe asks for."""

from ditrain.errors import InputError
from ditrain.settings.inputs import VocabularySettings
from ditrain.vocabulary.entity import Entity
from ditrain.vocabulary.mesh import MAPPED_TO


def is_under(entity: Entity, branches: list[str]) -> bool:
    """`A+B` is what lies under both."""
    trees = " " + " ".join(entity.trees)
    return any(all(f" {part}" in trees for part in b.split("+")) if "+" in b else f" {b}" in trees for b in branches)


def filtered(entities: list[Entity], settings: VocabularySettings) -> list[Entity]:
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
            return not wanted or not any(xref.startswith(MAPPED_TO) for xref in entity.xrefs)
        return (not wanted or is_under(entity, wanted)) and not is_under(entity, settings.exclude_branches)

    kept = list(filter(passes, entities))
    if not kept:
        present = sorted({kind for entity in entities for kind in entity.types})
        raise InputError(
            f"No entity of {', '.join(settings.files)} is in the branches and types asked for. "
            f"Its types are: {', '.join(present[:30]) or 'none'}. Widen the filter."
        )
    return kept
