"""The brackets in and around a name."""

import re

from ditrain.documents import Span
from ditrain.text.characters import BRACKETS

_CLOSERS = {closer: opener for opener, closer in BRACKETS.items()}
_ANY_BRACKET = re.compile(r"[()\[\]{}]")
# Set close against a name, these belong to it: ruthenium(II), calcium(2+), [3H]thymidine, (-)-menthol.
_TRAILING = r"\((?:[IVX]{1,4}|\d?[+−-])\)"
_LEADING = r"\[\(?\d{1,3}\)? ?[A-Z][a-z]?\]-?|\((?:[RSEZ]|[+−±-]|\+/-)\)-"
_PREFIX, _SUFFIX = re.compile(f"(?:{_LEADING})$"), re.compile(rf"{_TRAILING}|\(\d\)")
_QUALIFIERS = re.compile(f"^(?:{_LEADING})|{_TRAILING}$")


def unqualified(name: str) -> str:
    """Without an isotope, a handedness or a charge. A subscript stays, as `CO(2)` is not `CO`."""
    return _QUALIFIERS.sub("", name)


def whole_name(text: str, start: int, end: int) -> Span | None:
    """The span with its brackets closed and its qualifiers attached; None if a bracket cuts through it."""
    opened: list[str] = []
    for match in _ANY_BRACKET.finditer(text, start, end):
        bracket = match[0]
        if bracket in BRACKETS:
            opened.append(bracket)
        elif opened:
            opened.pop()
        elif text.endswith(_CLOSERS[bracket], 0, start):
            start -= 1
        else:
            return None
    for bracket in reversed(opened):
        if not text.startswith(BRACKETS[bracket], end):
            return None
        end += 1
    suffix, prefix = _SUFFIX.match(text, end), _PREFIX.search(text, max(0, start - 12), start)
    return prefix.start() if prefix else start, suffix.end() if suffix else end
