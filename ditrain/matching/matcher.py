"""Longest matches of a vocabulary's names, by Aho-Corasick over the key of a whole batch."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pyarrow as pa
from daachorse import DoubleArrayAhoCorasick

from ditrain.arrays import Ints
from ditrain.artifacts import map_table, read_config, write_config, write_table
from ditrain.collector import collector_paused
from ditrain.documents import Document, Mention, batched, without_overlaps
from ditrain.matching.brackets import whole_name
from ditrain.matching.forms import NOBODY, cased, forms_of, inflected_keys
from ditrain.settings.inputs import MatchSettings
from ditrain.text.abbreviations import carry_abbreviations
from ditrain.text.characters import BRACKET
from ditrain.text.english import EVERYDAY_WORDS, is_everyday_use
from ditrain.text.keys import KeyStream, keys_of
from ditrain.text.sentences import Sentences, fixed_bounds, sentence_bounds
from ditrain.text.tokens import Tokens
from ditrain.vocabulary.store import Vocabulary


@collector_paused()
def compile_matcher(vocabulary: Vocabulary, settings: MatchSettings, folder: Path) -> None:
    forms = forms_of(vocabulary, settings.exclude)
    numbers = {key: number for number, key in enumerate(forms.any_case)}
    doubtful = EVERYDAY_WORDS | {key for key, _ in forms.exact_case}
    write_config(folder, "matcher", settings=settings.model_dump())
    vocabulary.save(folder)
    keys = {
        "entity": pa.array(forms.any_case.values(), pa.int32()),
        "doubtful": pa.array([key in doubtful for key in numbers], pa.bool_()),
    }
    write_table(folder / "keys.arrow", pa.table(keys))
    spellings = [f"{numbers[key]} {spelling}" for key, spelling in forms.exact_case]
    write_table(folder / "spellings.arrow", pa.table({"key": spellings, "entity": [*forms.exact_case.values()]}))
    # The spaces around a key make it match whole tokens only. No key stream holds a NUL.
    automaton = DoubleArrayAhoCorasick([f" {key} ".encode() for key in numbers] or [b"\0"])
    (folder / "automaton.bin").write_bytes(automaton.serialize())


class Matcher:
    def __init__(self, folder: Path) -> None:
        self.settings = MatchSettings(**read_config(folder, "matcher")["settings"])
        self.vocabulary = Vocabulary.load(folder)
        keys, spellings = map_table(folder / "keys.arrow"), map_table(folder / "spellings.arrow").to_pydict()
        self._entities, self._doubtful = keys["entity"].to_numpy(), keys["doubtful"].to_numpy()
        self._exact_case = dict(zip(spellings["key"], spellings["entity"], strict=True))
        self._automaton = DoubleArrayAhoCorasick.deserialize((folder / "automaton.bin").read_bytes())
        self._excluded = inflected_keys(self.settings.exclude)
        self._patterns = {kind: re.compile(pattern) for kind, pattern in self.settings.patterns.items()}

    def __call__(self, documents: Sequence[Document], tokens: Tokens | None = None) -> list[Document]:
        """Copies of the documents with their sentences, and with matches in place of any mentions."""
        tokens = tokens or Tokens([document.text for document in documents])
        starts, ends, entities = self._longest(tokens, *self._candidates(documents, tokens))
        sentences = Sentences(tokens, sentence_bounds(documents, tokens, tokens.covering(starts, ends)))
        labels = self.vocabulary.types(entities), self.vocabulary.ids(entities)
        found = tokens.mentions(starts, ends, *labels, repeat(1.0))
        matched = [
            replace(document, mentions=mentions, sentences=spans)
            for document, mentions, spans in zip(documents, found, sentences.spans(), strict=True)
        ]
        for document in matched:
            if self._patterns:
                document.mentions = without_overlaps(document.mentions + self._by_pattern(document))
            if self.settings.abbreviations:
                document.mentions = carry_abbreviations(document)
        self.drop_excluded(matched)
        return matched

    def drop_excluded(self, documents: Sequence[Document]) -> None:
        """A pattern, an abbreviation or a tagger's rule may have brought an excluded name back."""
        if self._excluded:
            names = list({mention.text for document in documents for mention in document.mentions})
            excluded = {name for name, key in zip(names, keys_of(names), strict=True) if key in self._excluded}
            for document in documents:
                document.mentions = [mention for mention in document.mentions if mention.text not in excluded]

    def listed(self, names: Iterable[str]) -> set[str]:
        """Those that are, alone, one whole match."""
        matched = (done for batch in batched(Document("", name) for name in set(names)) for done in self(batch))
        return {document.text for document in matched if any(m.text == document.text for m in document.mentions)}

    def rules_out(self, names: list[str]) -> list[bool]:
        """Whether each name is one that the settings exclude, by itself or by its branch."""
        return [key in self._ruled_out for key in keys_of(names)]

    @cached_property
    def _ruled_out(self) -> set[str]:
        return self._excluded | inflected_keys(self.vocabulary.ruled_out["name"].to_pylist())

    def _candidates(self, documents: Sequence[Document], tokens: Tokens) -> tuple[Ints, Ints, Ints]:
        """Start, end and key of each occurrence that is whole words within one title or abstract."""
        stream = KeyStream(tokens)
        hits = self._automaton.find_overlapping(stream.data)
        left, right, keys = np.fromiter(chain.from_iterable(hits), np.int64, 3 * len(hits)).reshape(-1, 3).T
        first = stream.tokens[np.searchsorted(stream.spaces, left)]
        last = stream.tokens[np.searchsorted(stream.spaces, right - 1) - 1]
        starts, ends, fixed = tokens.starts[first], tokens.ends[last], fixed_bounds(documents, tokens)
        undivided = np.searchsorted(fixed, first, "right") == np.searchsorted(fixed, last, "right")
        glued_left = tokens.in_word(starts - 1) & tokens.in_word(starts)
        glued_right = tokens.in_word(ends) & tokens.in_word(ends - 1)
        kept = np.flatnonzero(undivided & ~glued_left & ~glued_right)
        kept = kept[np.lexsort((-ends[kept], starts[kept]))]
        return starts[kept], ends[kept], keys[kept]

    def _longest(self, tokens: Tokens, starts: Ints, ends: Ints, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """Start, end and entity of the leftmost, longest candidates that their case and context allow."""
        brackets = np.flatnonzero(tokens.kinds == BRACKET)
        bracketed = np.searchsorted(brackets, starts - 2) < np.searchsorted(brackets, ends, "right")
        columns = (starts, ends, keys, self._entities[keys], self._doubtful[keys], bracketed)
        text, reach = tokens.text, 0
        found: list[int] = []
        for start, end, key, entity, doubtful, near in zip(*(c.tolist() for c in columns), strict=True):
            if start < reach:
                continue
            if doubtful:
                entity = self._exact_case.get(f"{key} {cased(text[start:end])}", entity)
                if entity == NOBODY or is_everyday_use(text, start, end):
                    continue
            if near:
                if not (span := whole_name(text, start, end)) or span[0] < reach:
                    continue
                start, end = span
            found += (start, end, entity)
            reach = end
        starts, ends, entities = np.array(found, np.int64).reshape(-1, 3).T
        return starts, ends, entities

    def _by_pattern(self, document: Document) -> list[Mention]:
        return [
            Mention(*match.span(), match[0], kind, None, 1.0)
            for kind, pattern in self._patterns.items()
            for match in pattern.finditer(document.text)
            if match[0]
        ]
