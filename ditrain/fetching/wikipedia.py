"""The leads of the Wikipedia articles that WikiUMLS gives for MeSH ids, as a vocabulary of definitions."""

import json
import time
from pathlib import Path
from typing import Any

from ditrain import storage
from ditrain.fetching.client import Client, Progress, TransientError

_API = "https://en.wikipedia.org/w/api.php"
_QUERY = {"action": "query", "prop": "extracts", "exintro": "1", "explaintext": "1", "exlimit": "max", "redirects": "1"}
_TITLES = 20
PAUSES = {False: 60 / 10, True: 60 / 200}
"""Seconds between requests, by whether they name a contact."""


def fetch_leads(client: Client, titles_file: Path, target: Path, progress: Progress) -> None:
    """Each request's answer is kept as it comes, so a rerun asks only for the rest."""
    titles: dict[str, str] = {id: title.replace("_", " ") for id, title in json.loads(titles_file.read_bytes()).items()}
    distinct, answers, leads = sorted(set(titles.values())), target.with_name(".answers"), dict[str, str]()
    for first in range(0, len(distinct), _TITLES):
        asked = distinct[first : first + _TITLES]
        if not storage.exists(path := f"{answers}/{storage.digest(asked)}.json"):
            storage.write_json(path, _leads(client, asked))
        leads |= storage.read_json(path)
        progress(first + len(asked), len(distinct))
    records = (
        {"id": f"MESH:{id}", "name": title, "definitions": {"wikipedia": leads[title]}}
        for id, title in titles.items()
        if leads[title]
    )
    with storage.new_file(str(target)) as draft:
        draft.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    storage.remove(str(answers))


def _leads(client: Client, titles: list[str]) -> dict[str, str]:
    """Empty for an article that is gone, or that is now a section of another."""
    query = _QUERY | {"format": "json", "formatversion": "2", "titles": "|".join(titles)}
    extracts, moves, more = dict[str, str](), dict[str, str](), dict[str, str]()
    while True:
        time.sleep(PAUSES[bool(client.contact)])
        reply = client.read(_API, _parsed, query | more)
        found = reply["query"]
        extracts |= {page["title"]: page["extract"] for page in found.get("pages", []) if "extract" in page}
        for move in [*found.get("normalized", []), *found.get("redirects", [])]:
            moves[move["from"]] = "" if "tofragment" in move else move["to"]
        if not (more := reply.get("continue")):
            break
    ends = titles
    for _ in moves:
        ends = [moves.get(title, title) for title in ends]
    return {title: " ".join(extracts.get(end, "").split()) for title, end in zip(titles, ends, strict=True)}


def _parsed(text: str) -> Any:
    try:
        reply = json.loads(text)
    except json.JSONDecodeError:
        raise TransientError("the reply is not JSON") from None
    if "query" not in reply:
        raise TransientError(f"the API answered {reply.get('error', reply)}")
    return reply
