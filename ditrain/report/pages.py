"""HTML from templates. They escape every value, so a document's markup stays text."""

import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TextIO

from ditrain.documents import Document, Mention, without_overlaps

if TYPE_CHECKING:
    from jinja2 import Environment, Template


def pieces(document: Document) -> Iterator[tuple[str, Mention | None]]:
    """The whole text in order, each piece with its mention if it is one."""
    position = 0
    for mention in without_overlaps(document.mentions):
        yield document.text[position : mention.start], None
        yield mention.text, mention
        position = mention.end
    yield document.text[position:], None


def template(name: str) -> "Template":
    return _environment().get_template(f"{name}.html")


def write_documents(documents: Iterable[Document], file: TextIO) -> None:
    file.writelines(template("documents").generate(documents=documents))


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals |= {"pieces": pieces, "hue": lambda kind: zlib.crc32(kind.encode()) % 12 * 30 + 15}
    environment.filters["number"] = lambda value: f"{value:,.6g}" if isinstance(value, float) else f"{value:,}"
    return environment
