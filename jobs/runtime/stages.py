"""A stage is a function from inputs and settings to a folder, named by a hash of both."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic import BaseModel

from ditrain import __version__, listing, storage
from ditrain.formats.reading import fingerprint
from ditrain.settings.fields import FromFiles, split_prefix
from ditrain.settings.recipe import Recipe
from jobs.runtime.progress import console, duration

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Stage:
    folder: str
    key: str
    summary: Mapping[str, Any]


class NotRunError(Exception):
    """A dry run has come to a stage that is not finished."""


def key_of(*inputs: object) -> str:
    """Files count by their fingerprints and not their place, so a moved project is still finished work."""
    return storage.digest(__version__, *map(_described, inputs))


def files_key(paths: list[str]) -> list[str]:
    return storage.each(fingerprint, listing.expand(paths))


def models_key(*names: str | None) -> list[object]:
    """A model on the hub counts by its name, and one on disk by its files."""
    paths = [split_prefix(name or "")[1] for name in names]
    return [files_key([path]) if "/" in path and storage.exists(path) else path for path in paths]


def _described(value: object) -> object:
    if isinstance(value, Stage):
        return value.key
    if isinstance(value, FromFiles):
        return (
            value.model_dump(exclude={"files", "ids", "definitions"}),
            files_key(value.files),
            files_key(value.beside),
        )
    if isinstance(value, BaseModel):
        return _described(dict(value))
    if isinstance(value, float) and value.is_integer():
        return int(value)  # a default of 1 is the same setting as epochs=1, which is read as 1.0
    if isinstance(value, Mapping):
        return {name: _described(item) for name, item in value.items()}
    return [_described(item) for item in value] if isinstance(value, list | tuple) else value


@dataclass
class Run:
    recipe: Recipe
    folder: str
    shared: str | None = None
    """The folder of the run whose stages this one uses, if not its own."""
    dry: bool = False
    stages: dict[str, Stage] = field(default_factory=dict)
    told: set[str] = field(default_factory=set)
    """The keys of the stages that have had their line."""
    seconds: dict[str, float] = field(default_factory=dict)
    """How long each stage took when it ran."""
    steps: dict[object, Any] = field(default_factory=dict)
    _worked: float = 0

    def stage(
        self, name: str, inputs: Sequence[object], work: Callable[[str], Mapping[str, object]], again: bool = False
    ) -> Stage:
        """Runs `work` on the stage's folder, unless it has finished there. It returns a summary."""
        key = key_of(name, inputs)
        folder = self.folder_for(name, key)
        if storage.exists(f"{folder}/{storage.MANIFEST}") and not again:
            manifest = storage.read_json(f"{folder}/{storage.MANIFEST}")
            return self.finished(name, Stage(folder, key, manifest["summary"]), manifest["seconds"], cached=True)
        if self.dry:
            raise NotRunError
        storage.remove_drafts(folder)
        started, before = time.monotonic(), self._worked
        summary = work(folder)
        seconds = round(max(0, time.monotonic() - started - (self._worked - before)), 1)  # less the stages it called
        storage.write_json(f"{folder}/{storage.MANIFEST}", {"key": key, "seconds": seconds, "summary": summary})
        return self.finished(name, Stage(folder, key, summary), seconds, cached=False)

    def folder_for(self, name: str, key: str) -> str:
        return f"{self.shared or self.folder}/stages/{name}-{key}"

    def finished(self, name: str, stage: Stage, seconds: float, *, cached: bool) -> Stage:
        self.seconds[name], self.stages[name] = seconds, stage
        self._worked += 0 if cached else seconds
        facts = ", ".join(f"{what} {value:,}" for what, value in stage.summary.items() if type(value) in (int, float))
        if not (self.dry or (cached and stage.key in self.told)):
            console.print(f"✓ {name:<13}{'cached' if cached else duration(seconds):>9}  {facts}".rstrip())
        self.told.add(stage.key)
        return stage


def step(function: Callable[Concatenate[Run, P], T]) -> Callable[Concatenate[Run, P], T]:
    """A step calls the steps that it needs. Each runs once in a run, however many ask for it."""

    @wraps(function)
    def once(run: Run, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if (call := (function, args, *kwargs.items())) not in run.steps:
            run.steps[call] = function(run, *args, **kwargs)
        result: T = run.steps[call]
        return result

    return once
