"""Generates shards of definitions."""

from collections.abc import Mapping

from ditrain import storage
from ditrain.definitions.generator import Generator
from ditrain.definitions.pairs import Request
from ditrain.devices import in_halves
from ditrain.settings.linking import DefineSettings


class DefineActor:
    def __init__(self, generators: Mapping[str, str], settings: DefineSettings, device: str) -> None:
        """`generators` has the folder of the model that writes each source."""
        self._generators = {
            source: Generator(storage.local(folder), settings, device) for source, folder in generators.items()
        }

    def __call__(self, request: Request) -> None:
        request.write([text for part in in_halves(self._generators[request.source], request.prompts) for text in part])
