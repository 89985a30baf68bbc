"""The forms in which a name can appear in text, and when its letter case matters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ditrain.arrays import owners
from ditrain.text.keys import keys_of
from ditrain.vocabulary.store import Vocabulary

NOBODY = -1
_INVERTED = re.compile(r"([^,]*[^\W\d_][^,]*), ([^,]*[^,)-])")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_PLURAL = re.compile(r"[a-z]{3}[a-hj-rtv-z]s$")
_SINGULAR = re.compile(r"[a-z]{3}[a-rt-z]$")
_LETTER = re.compile(r"[^\W\d_]")


def cased(name: str) -> str:
    """What a case-sensitive name and its mention must have in common."""
    return name if name.isalnum() else _NOT_ALPHANUMERIC.sub("", name)


@dataclass
class Forms:
    """Each key, and the entity that it stands for. The first claim wins."""

    any_case: dict[str, int] = field(default_factory=dict)
    """By key. NOBODY where all the names with this key are case-sensitive."""
    exact_case: dict[tuple[str, str], int] = field(default_factory=dict)
    """By key and `cased` spelling."""

    def add(self, name: str, key: str, entity: int, *, exact: bool = False) -> None:
        spellings = [cased(name)] if exact else _spellings(name, key)
        if spellings:
            self.any_case.setdefault(key, NOBODY)
            for spelling in spellings:
                self.exact_case.setdefault((key, spelling), entity)
        elif self.any_case.get(key, NOBODY) == NOBODY:
            self.any_case[key] = entity


def forms_of(vocabulary: Vocabulary, excluded: list[str]) -> Forms:
    """Preferred names go before synonyms, and both before inverted and plural forms."""
    bounds = vocabulary.name_bounds
    entities = owners(np.diff(bounds))
    order = np.argsort(np.arange(len(entities)) != bounds[entities], kind="stable")
    names, rows = vocabulary.names.take(order).to_pylist(), entities[order].tolist()
    inverted = {number: match for number, name in enumerate(names) if (match := _inversion(name))}
    rows += [rows[number] for number in inverted]
    names += [f"{match[2]} {match[1]}" for match in inverted.values()]
    keys = keys_of(names)
    banned = inflected_keys(excluded)
    usable = [n for n, key in enumerate(keys) if len(key) > 1 and key not in banned and _LETTER.search(key)]
    forms = Forms()
    for n in usable:
        # In running text "acid, acetic" is two items of a list.
        forms.add(names[n], keys[n], rows[n], exact=n in inverted)
    for n in usable:
        if n not in inverted and forms.any_case[keys[n]] != NOBODY:
            for key in _other_numbers(keys[n]):
                if key not in banned:
                    forms.add(key, key, rows[n])
    return forms


def inflected_keys(names: list[str]) -> set[str]:
    return {form for key in keys_of(names) for form in (key, f"{key}s", *_other_numbers(key))}


def _inversion(name: str) -> re.Match[str] | None:
    return _INVERTED.fullmatch(name) if ", " in name else None


def _spellings(name: str, key: str) -> list[str]:
    """The spellings that a short name must have, as `NO` is not `no`. Empty if any will do."""
    if len(key) > 9:
        return []
    spelling = cased(name)
    letters = sum(map(str.isalpha, spelling))
    if letters <= 5 and letters == len(spelling) and not spelling[1:].islower():
        return [spelling]
    if len(spelling) == 3 == letters:
        return [spelling.lower(), spelling.capitalize()]
    if letters <= 2 or (letters <= 3 and not spelling.islower()):
        return [spelling.upper(), spelling.capitalize(), spelling] if spelling.islower() else [spelling]
    return []


def singular(key: str) -> str:
    return key if not _PLURAL.search(key[-5:]) else key[:-3] + "y" if key.endswith("ies") else key[:-1]


def _other_numbers(key: str) -> Iterator[str]:
    tail = key[-5:]
    if (one := singular(key)) != key:
        yield one
    elif _SINGULAR.search(tail):
        yield key[:-1] + "ies" if tail[-1] == "y" and tail[-2] not in "aeiou" else key + "s"
