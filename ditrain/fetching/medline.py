"""Medline's yearly baseline and daily updates."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ditrain.errors import InputError
from ditrain.fetching.client import Client, Progress, TransientError
from ditrain.listing import NLM_NAME

_ROOT = "https://ftp.ncbi.nlm.nih.gov/pubmed"
_PARTS = ("baseline", "updatefiles")
_FILE = re.compile(f'href="[^"]*?({NLM_NAME})"')
_CONNECTIONS, _MOST_PROBLEMS = 4, 12


def medline_files(client: Client, folder: Path, first: int | None) -> list[str]:
    names = [f"{part}/{name}" for part in _PARTS for name in client.read(f"{_ROOT}/{part}/", _listed)][:first]
    if not names:
        raise InputError(f"{_ROOT}/baseline/ lists no files just now. Try again later.")
    year = Path(names[0]).name.partition("n")[0]
    if older := sorted(file for file in folder.glob("*/pubmed*.xml.gz") if not file.name.startswith(year)):
        raise InputError(f"{older[0]} is of another year's baseline, which this one replaces. Move or delete {folder}.")
    return names


def fetch_medline(client: Client, folder: Path, names: list[str], progress: Progress) -> None:
    problems, pool = [], ThreadPoolExecutor(_CONNECTIONS)
    try:
        for done, future in enumerate([pool.submit(_fetch, client, name, folder / name) for name in names], 1):
            try:
                future.result()
            except InputError as error:
                problems.append(str(error))
            if len(problems) == _MOST_PROBLEMS:
                break
            progress(done, len(names))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if problems:
        raise InputError("\n".join([*problems, "A rerun fetches only what is missing."]))


def _listed(page: str) -> list[str]:
    if not _FILE.search(page) and "Index of" not in page:
        raise TransientError("the reply is not a list of files")
    return sorted(set(_FILE.findall(page)))


def _fetch(client: Client, name: str, target: Path) -> None:
    """A file can be published again under its old name, so its checksum is always asked for."""
    md5, receipt = client.read(f"{_ROOT}/{name}.md5", _checksum), target.with_name(f"{target.name}.md5")
    line = f"MD5({target.name})= {md5}\n"
    if not (target.exists() and receipt.exists() and receipt.read_text() == line):
        client.download(f"{_ROOT}/{name}", target, md5)
        receipt.write_text(line)


def _checksum(text: str) -> str:
    if not (match := re.match(r"MD5\(.*\) ?= ([0-9a-f]{32})", text)):
        raise TransientError("the reply is not a checksum")
    return match[1]
