"""Streams the records of a large XML file through pugixml, which never fetches a DTD or expands entities."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pugixml import pugi

from ditrain.errors import InputError
from ditrain.formats.streams import head, not_utf8, open_bytes

Node = Any
_CHUNK = 1 << 19  # a tree this small stays in the CPU's cache, and parses three times as fast
_MAX_RECORD = 1 << 28
_OPTIONS = pugi.PARSE_DEFAULT | pugi.PARSE_WS_PCDATA
_TEXT = pugi.XPathQuery(".")


def root_name(start: str) -> str | None:
    match = re.match(r"(?:\s*(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>))*+\s*<([\w:]+)", start, re.DOTALL)
    return match[1] if match else None


def chunks(path: str, records: tuple[str, ...]) -> Iterator[Node]:
    """Yields the root element again and again, each time holding the next few records."""
    root = root_name(head(path))
    closings = [f"</{record}>".encode() for record in records]
    tree, opening, rest, offset = pugi.XMLDocument(), b"", b"", 0
    with open_bytes(path) as stream:
        while True:
            block = stream.read(max(_CHUNK, len(rest)))
            data = rest + block
            cut = _after_last(closings, data) if block else len(data)
            if block and not cut:
                if len(rest := data) > _MAX_RECORD:
                    raise InputError(f"{path} has an XML record over {_MAX_RECORD >> 20} MB. Check the file.")
                continue
            closing = f"</{root}>".encode() if block else b""
            whole, rest = b"".join([opening, memoryview(data)[:cut], closing]), data[cut:]
            if not (result := tree.load_buffer(whole, len(whole), _OPTIONS)):
                line = _line_at(path, offset + result.offset - len(opening))
                raise InputError(
                    f"{path}, line {line}: broken or cut-off XML ({result.description().lower()}). "
                    "Download or export it again."
                )
            yield from (node for node in tree.children() if node.name())
            if not block:
                return
            opening, offset = f"<{root}>".encode(), offset + cut


@contextmanager
def in_utf8(path: str) -> Iterator[None]:
    """pugixml decodes an element's text only when it is asked for."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise not_utf8(path, error) from None


def _after_last(closings: list[bytes], data: bytes) -> int:
    for closing in closings:
        if (position := data.rfind(closing)) >= 0:
            return position + len(closing)
    return 0


def _line_at(path: str, offset: int) -> int:
    line = 1
    with open_bytes(path) as stream:
        while offset > 0 and (block := stream.read(min(offset, _CHUNK))):
            line += block.count(b"\n")
            offset -= len(block)
    return line


def query(xpath: str) -> Any:
    return pugi.XPathQuery(xpath)


def text_of(node: Node) -> str:
    return str(_TEXT.evaluate_string(node))


def strings(node: Node, xpath: Any) -> list[str]:
    """The text of each element that a compiled query selects."""
    return [found.node().child_value().strip() for found in xpath.evaluate_node_set(node)]
