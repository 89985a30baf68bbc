"""One entry of a vocabulary."""

from dataclasses import dataclass, field

MAX_NAME = 5000


@dataclass(slots=True)
class Entity:
    id: str | None
    names: list[str]
    """The preferred name comes first."""
    types: list[str] = field(default_factory=list)
    trees: list[str] = field(default_factory=list)
    """MeSH tree numbers."""
    xrefs: list[str] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)
    """By source. Only text that people wrote: generated definitions are stored apart."""

    def absorb(self, other: "Entity") -> None:
        """Adds what another row or file says about the same id."""
        self.names += other.names
        self.types += other.types
        self.trees += other.trees
        self.xrefs += other.xrefs
        self.definitions = other.definitions | self.definitions
