"""Parts of a corpus's mentions that are scored by themselves."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ditrain.documents import Document, Mention
from ditrain.linking.identifiers import split_ids
from ditrain.linking.resolving import rows_in
from ditrain.matching.matcher import Matcher
from ditrain.vocabulary.store import Vocabulary


def by_listing(documents: Sequence[Document], dictionary: Matcher) -> tuple[list[Document], list[Document]]:
    """The names that a dictionary has, and those that it lacks, which are what a tagger is trained for."""
    listed = dictionary.listed(mention.text for document in documents for mention in document.mentions)
    return _only(documents, lambda m: m.text in listed), _only(documents, lambda m: m.text not in listed)


def with_definitions(documents: Sequence[Document], vocabulary: Vocabulary, *sources: str) -> list[Document]:
    """The mentions whose concept has a definition from one of these sources."""
    rows = rows_in(vocabulary, documents)
    defined = {row for source in sources for row in vocabulary.definitions(source)}
    return _only(documents, lambda mention: any(rows.get(id) in defined for id in split_ids(mention.concept_id)))


def _only(documents: Sequence[Document], kept: Callable[[Mention], bool]) -> list[Document]:
    return [replace(document, mentions=list(filter(kept, document.mentions))) for document in documents]
