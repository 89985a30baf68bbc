"""Where each source is published, and on what terms."""

import datetime
from pathlib import Path

from ditrain import storage
from ditrain.errors import InputError
from ditrain.fetching.client import Client, Progress
from ditrain.fetching.medline import fetch_medline, medline_files
from ditrain.fetching.wikipedia import fetch_leads

_NLM = "Courtesy of the U.S. National Library of Medicine."
TERMS = {
    "medline": f"{_NLM} Abstracts may be under copyright.",
    "mesh": _NLM,
    "ctd": "CTD asks to be cited, and has terms for commercial use: https://ctdbase.org/about/legal.jsp",
    "medmentions": "Mohan and Li, 2019; CC0.",
    "wikiumls": "Rahimi, Baldwin and Verspoor, 2020.",
    "wikipedia": "Wikipedia's text is under CC BY-SA.",
}
_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh"
_GITHUB = "https://raw.githubusercontent.com"
_MEDMENTIONS = f"{_GITHUB}/chanzuckerberg/MedMentions/master"
_FILES = {
    "ctd": [f"https://ctdbase.org/reports/CTD_{kind}.tsv.gz" for kind in ("chemicals", "diseases")],
    "medmentions": [
        f"{_MEDMENTIONS}/st21pv/data/corpus_pubtator.txt.gz",
        *(f"{_MEDMENTIONS}/full/data/corpus_pubtator_pmids_{split}.txt" for split in ("trng", "dev", "test")),
    ],
    "wikiumls": [f"{_GITHUB}/afshinrahimi/wikiumls/master/data/meshdesc_wiki.json"],
}


def fetch(source: str, client: Client, data: Path, first: int | None, progress: Progress) -> Path:
    """Into a folder of the source's name under `data`. Only Medline's files are ever fetched again."""
    folder = data / source
    if source not in TERMS:
        raise InputError(f"There is no source {source!r}. Give one of: {', '.join(TERMS)}.")
    if first and source != "medline":
        raise InputError(f"--first counts Medline's files. Leave it out for {source}.")
    names = medline_files(client, folder, first) if source == "medline" else []  # failing here spoils nothing
    folder.mkdir(parents=True, exist_ok=True)
    (folder / storage.UNFINISHED).touch()
    if source == "medline":
        fetch_medline(client, folder, names, progress)
    elif source == "mesh":
        _fetch_mesh(client, folder, progress)
    elif source == "wikipedia":
        titles = fetch("wikiumls", client, data, None, lambda *_: None) / "meshdesc_wiki.json"
        if not (folder / "leads.jsonl").exists():
            fetch_leads(client, titles, folder / "leads.jsonl", progress)
    else:
        _fetch_files(client, _FILES[source], folder, progress)
    (folder / storage.UNFINISHED).unlink()
    return folder


def _fetch_files(client: Client, urls: list[str], folder: Path, progress: Progress) -> None:
    for url in urls:
        if not (target := folder / url.rpartition("/")[2]).exists():
            try:
                client.download(url, target, progress=progress)
            except InputError as error:
                raise InputError(f"{error} Its place is {target}.") from None


def _fetch_mesh(client: Client, folder: Path, progress: Progress) -> None:
    """Only one year's files are published at a time, and the next year's come out before it begins."""
    year = datetime.date.today().year
    begun = [int(file.name[4:8]) for file in folder.glob("desc[0-9][0-9][0-9][0-9].gz")]
    problems = []
    for each in begun[:1] or [year, year + 1, year - 1]:
        try:
            return _fetch_files(client, [f"{_MESH}/{kind}{each}.gz" for kind in ("desc", "supp")], folder, progress)
        except InputError as error:
            if (folder / f"desc{each}.gz").exists():
                raise
            problems.append(error)
    raise problems[0]
