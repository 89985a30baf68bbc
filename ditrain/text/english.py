"""Names that are also English words."""

import re

_SENTENCE_OPENERS = "a am an as at be by can do he i if in is it may no of on or so to us was we"
_VERBS = "lead leads"
EVERYDAY_WORDS = frozenset(f"{_SENTENCE_OPENERS} {_VERBS}".split())
_STARTS_SENTENCE = re.compile(r"(?:^|[.!?:;]\s|\n)\s*[(\[\"']?$")
_BEFORE_VERB = re.compile(r"\b(?:may|might|can|could|will|would|should|not|that|which)\s(?:\w+ly\s|also\s)?$")
_AFTER_VERB = re.compile(r"\s(?:\w+ly\s)?(?:to|us)\b")


def is_everyday_use(text: str, start: int, end: int) -> bool:
    """Whether a name that is also an English word is that word here: `As shown`, `may lead to`."""
    word, before = text[start:end], text[max(0, start - 24) : start]
    if word.lower() not in EVERYDAY_WORDS:
        return False
    if word.lower() in _VERBS.split():
        return word.endswith("s") or bool(_BEFORE_VERB.search(before) or _AFTER_VERB.match(text, end))
    if word.isupper():
        return False
    return word.islower() or (text[end : end + 1] in " ,." and bool(_STARTS_SENTENCE.search(before)))
