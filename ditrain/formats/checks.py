"""What every reader checks of the mentions that a file gives."""

from ditrain.documents import Document, Mention
from ditrain.errors import InputError


def checked_mention(document: Document, mention: Mention, place: str) -> Mention:
    """The mention with the text that its offsets select.

    Published corpora differ from their own text in quotes and spacing, so only letters and digits must agree.
    """
    start, end = mention.start, mention.end
    if not 0 <= start <= end <= len(document.text):  # CHEMDNER has an empty mention
        raise InputError(
            f"{place}: offsets {start}-{end} do not fit document {document.id}, which has "
            f"{len(document.text)} characters. Correct them; the end is exclusive."
        )
    text = document.text[start:end]
    if mention.text and mention.text != text and _letters(mention.text) != _letters(text):
        raise InputError(
            f"{place}: offsets {start}-{end} select {text!r}, not {mention.text!r}. Offsets must count "
            "characters from the start of the title, with one space before the abstract."
        )
    return mention._replace(text=text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
