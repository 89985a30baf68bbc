"""The files that a run reads."""

from ditrain.settings.fields import Branches, FromFiles, Location, Locations, Patterns, Settings, Words


class VocabularySettings(FromFiles):
    branches: Branches = []
    """Keep entities under these MeSH tree numbers, such as `D02` or `D12.125`."""
    exclude_branches: Branches = []
    """Drop entities under these tree numbers, even if under a kept one too. A model never tags their names.
    `A+B` is what lies under both."""
    types: Words = []
    """Keep entities of these types. A UMLS type, such as `T103`, takes in those under it."""
    sources: Words = []
    """Keep the UMLS concepts that one of these sources has, such as `MSH` or `RXNORM`."""
    definitions: Locations = []
    """Vocabularies that only lend their definitions, to the entities that have their ids or refer to them."""
    label: str | None = None
    """Give every entity this type."""

    @property
    def beside(self) -> list[str]:
        return self.definitions


class MatchSettings(Settings):
    abbreviations: bool = True
    """Carry each abbreviation that a document defines through that document."""
    exclude: Words = []
    """Names never to match, in any case, singular or plural."""
    patterns: Patterns = {}
    """A regular expression by type, for mentions that no vocabulary lists, such as formulas."""


class GoldSettings(FromFiles):
    ids: Location | None = None
    """A file of document ids, one a line: use only those documents."""
    type: str | None = None
    """Use only mentions of this type."""
    as_medlinker: bool = False
    """Also count links as MedLinker's scorer does, and both ways for the concepts that have a definition."""

    @property
    def beside(self) -> list[str]:
        return [self.ids] if self.ids else []


class Gold(Settings):
    train: GoldSettings
    """Trains the linker, and the tagger in place of dictionary matches."""
    dev: GoldSettings | None = None
    """Chooses the linker's combiner. Without it, only the tagger learns from the gold."""
    tagger: bool = True
    """`false` uses the gold for the linker alone, and trains the tagger from the dictionary."""
