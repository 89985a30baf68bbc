"""The names that a model found and the vocabulary lacks, which are what it was trained for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from ditrain.documents import Document, Mention, batched
from ditrain.matching.forms import singular
from ditrain.text.abbreviations import expansions
from ditrain.text.keys import keys_of
from ditrain.text.sentences import excerpt, with_sentences

_IDS, _SPELLINGS = 5, 8
_MOST_NAMES = 2_000_000


@dataclass(slots=True)
class NewName:
    type: str
    example: str
    mentions: int = 0
    documents: int = 0
    ids: list[str] = field(default_factory=list)
    """Of its first few documents."""
    spellings: dict[str, int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return max(self.spellings, key=self.spellings.__getitem__)


def new_names(documents: Iterable[Document], listed: Callable[[list[str]], Iterable[str]]) -> list[NewName]:
    """Those in most documents first. An abbreviation counts for its long form.

    Past two million names, the rarest are forgotten, so that all of Medline fits in memory.
    """
    found: dict[str, NewName] = {}
    for batch in batched(document for document in documents if document.mentions):
        uses = list(_uses(with_sentences(batch)))
        names = {name for _, _, name in uses}
        unlisted = list(names.difference(listed(list(names))))
        keys = dict(zip(unlisted, map(singular, keys_of(unlisted)), strict=True))
        counted: set[tuple[int, str]] = set()
        for document, mention, name in uses:
            if not (key := keys.get(name)):
                continue
            new = found.get(key) or found.setdefault(key, NewName(mention.type, excerpt(document, mention).text))
            new.mentions += 1
            if name in new.spellings or len(new.spellings) < _SPELLINGS:
                new.spellings[name] = new.spellings.get(name, 0) + 1
            if (id(document), key) not in counted:
                counted.add((id(document), key))
                new.documents += 1
                new.ids += [document.id] * (len(new.ids) < _IDS)
        if len(found) > _MOST_NAMES:
            found = dict(sorted(found.items(), key=lambda item: -item[1].documents)[: _MOST_NAMES // 2])
    return sorted(found.values(), key=lambda new: (-new.documents, -new.mentions, new.name))


def _uses(documents: list[Document]) -> Iterator[tuple[Document, Mention, str]]:
    for document in documents:
        long_forms = expansions(document)
        yield from ((document, m, " ".join(long_forms.get(m.text, m.text).split())) for m in document.mentions)
