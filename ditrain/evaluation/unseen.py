"""The mentions whose names a dictionary lacks, which are what a tagger is trained for."""

from collections.abc import Sequence
from dataclasses import replace

from ditrain.documents import Document
from ditrain.matching.matcher import Matcher


def with_unseen_names(documents: Sequence[Document], dictionary: Matcher) -> list[Document]:
    names = list({mention.text for document in documents for mention in document.mentions})
    listed = dict(zip(names, dictionary.lists(names), strict=True))
    return [replace(d, mentions=[mention for mention in d.mentions if not listed[mention.text]]) for d in documents]
