"""What a network that reads one sentence at a time gets wrong, and the dictionary or the document can put right."""

from ditrain.documents import Document, Mention
from ditrain.matching.brackets import whole_name
from ditrain.matching.matcher import Matcher
from ditrain.text.abbreviations import occurrences, without_overlaps

_SURE = 0.8
_MOST_REPEATED = 1000  # each name is one more scan of the text


def with_whole_names(document: Document) -> list[Mention]:
    """Closes each mention's brackets, or drops it if a bracket cuts through it."""
    text = document.text
    spans = ((whole_name(text, mention.start, mention.end), mention) for mention in document.mentions)
    return without_overlaps([mention.moved(span, text) for span, mention in spans if span])


def add_matches(documents: list[Document], dictionary: Matcher) -> None:
    """Drops the mentions that the dictionary rules out, and adds its matches. The longer span wins."""
    ruled_out = iter(dictionary.rules_out([mention.text for document in documents for mention in document.mentions]))
    for document, matched in zip(documents, dictionary(documents), strict=True):
        document.mentions = without_overlaps(matched.mentions + [m for m in document.mentions if not next(ruled_out)])


def with_repeats(document: Document) -> list[Mention]:
    """A name that the network is sure of once is a mention wherever else it stands in the document."""
    text = document.text
    sure = {m.text: m for m in document.mentions if len(m.text) > 2 and (m.score or 0) >= _SURE and not m.concept_id}
    repeats = [
        mention.moved(span, text)
        for name, mention in list(sure.items())[:_MOST_REPEATED]
        for span in occurrences(name, text)
    ]
    return without_overlaps(document.mentions + repeats)
