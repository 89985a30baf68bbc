"""`fetch`: public data, into the folder where the built-in recipes look for it."""

from pathlib import Path

from ditrain import storage
from ditrain.errors import InputError
from ditrain.fetching.client import Client
from ditrain.fetching.sources import TERMS, fetch
from jobs.runtime.locks import locked
from jobs.runtime.progress import bar, console


def fetch_source(source: str, out: str | None, first: int | None, contact: str | None, mirror: str | None) -> None:
    data, source = storage.absolute(out or storage.data_folder()), source.lower()
    if storage.is_remote(data):
        raise InputError(f"fetch writes to a local folder. Give --out one, and then copy it to {data}.")
    if source == "wikipedia" and not contact:
        console.print("Wikipedia allows 20 times the rate to a request that names you. Add --contact EMAIL.")
    with locked(data, f".{source}.lock" if source in TERMS else ".lock"):
        with bar(source, {"medline": "files", "wikipedia": "articles"}.get(source, "MB")) as update:
            folder = fetch(source, Client(mirror, contact), Path(data), first, update)
        console.print(f"✓ {source}: {folder}\n{TERMS[source]}")
