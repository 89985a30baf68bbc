"""The concepts that a linker weighed for a mention, and why."""

from typing import NamedTuple


class Candidate(NamedTuple):
    concept_id: str
    name: str
    score: float
    """The probability that this is the mention's concept."""
    components: dict[str, float]
    """The scores that the combiner read, by name."""
    definitions: dict[str, str]
    """By source."""
