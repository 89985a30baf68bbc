"""Reads a recipe and its `key=value` overrides into settings."""

import difflib
from collections.abc import Sequence
from functools import reduce
from itertools import starmap
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ditrain import storage
from ditrain.errors import InputError
from ditrain.formats.streams import open_text
from ditrain.settings.fields import Anchored, section_of
from ditrain.settings.recipe import Recipe
from jobs.fetched import fetched_setting, names_files

BUILT_IN = Path(__file__).parent / "recipes"


class _UnsetError(InputError):
    def __init__(self, message: str, section: str) -> None:
        super().__init__(message)
        self.section = section


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    """Paths in a file are relative to that file, and those in overrides to the working folder."""
    settings = _read(name, "", [])
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise InputError(
                f"{override!r} is not a setting. Write key=value. For several files, quote a wildcard "
                "or write corpus=[a.xml,b.xml]."
            )
        patch = value if key.startswith("match.patterns.") else _parse(value, override, "")
        settings = _merged(settings, _nested(key, patch))
    return _completed(settings, settings.pop("fetched", None) or {}, f"Recipe {name}")


def _nested(key: str, value: Any) -> Any:
    return reduce(lambda inner, part: {part: inner}, reversed(key.split(".")), value)


def _completed(settings: dict[str, Any], fetched: dict[str, Any], place: str) -> Recipe:
    """Fetched data is used only for what the recipe cannot do without. What to annotate or to score comes with it."""
    try:
        return _validated(settings, place)
    except _UnsetError as problem:
        if problem.section not in fetched or names_files(settings.get(problem.section)):
            raise
        along = {"corpus": "annotate", "gold": "evaluate"}.get(problem.section, "")
        keys = [key for key in (problem.section, along) if key in fetched and not names_files(settings.get(key))]
        found = {key: fetched_setting(fetched.pop(key), problem) for key in keys}
    return _completed(_merged(found, settings), fetched, place)


def varied(recipe: Recipe, row: str, *changes: dict[str, Any]) -> Recipe:
    """The recipe as one row of its comparison has it."""
    settings: dict[str, Any] = recipe.model_dump(exclude={"compare"}) | {"annotate": [], "distill": None}
    return _validated(reduce(_merged, changes, settings), f"compare.rows.{row}.set")


def _validated(settings: dict[str, Any], place: str) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        # A misspelt key is often the cause of a missing one.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        message = f"{place}: {_explain(first)}"
        section = str(first["loc"][0]) if _is_unset(first) else first.get("ctx", {}).get("section")
        raise (_UnsetError(message, section) if section else InputError(message)) from None


def _is_unset(problem: ErrorDetails) -> bool:
    return problem["type"] == "missing" or ("files" in problem["loc"][-2:] and not problem["input"])


def _read(name: str, base: str, chain: list[str]) -> dict[str, Any]:
    built_in = {file.stem: str(file) for file in sorted(BUILT_IN.glob("*.yaml"))}
    path = built_in.get(name) or storage.absolute(name, base)
    if not storage.exists(path) or storage.is_folder(path):
        raise InputError(f"There is no recipe {name!r}. Give a YAML file, or one of: {', '.join(built_in)}.")
    if path in chain:
        raise InputError(f"Recipe {path} extends itself. Remove one 'extends'.")
    folder = path.rpartition("/")[0]
    with open_text(path) as file:
        settings = _parse(file.read(), path, folder)
    if not isinstance(settings, dict):
        raise InputError(f"Recipe {path} has no settings. Write them as 'key: value' lines.")
    settings = reduce(_merged, starmap(_nested, settings.items()), dict[str, Any]())  # such as train.epochs: 2
    parent = settings.pop("extends", None)
    return dict(_merged(_read(str(parent), folder, [*chain, path]), settings)) if parent else settings


def _parse(text: str, place: str, base: str) -> Any:
    """Every scalar stays text until its setting's type reads it, so `NO` is a name and not False."""

    def convert(node: yaml.Node) -> Any:
        if isinstance(node, yaml.SequenceNode):
            return [convert(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            mapping = {}
            for key, value in node.value:
                if str(key.value) in mapping:
                    raise InputError(f"{place}, line {key.start_mark.line + 1}: {key.value!r} is set twice. Keep one.")
                mapping[str(key.value)] = convert(value)
            return mapping
        return None if node.tag.endswith(":null") else _anchored(node.value, base)

    if not base and not text.startswith(("[", "{")):  # a path or pattern on the command line is not YAML
        return None if text in ("", "null") else text
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where, problem = f", line {mark.line + 1}" if mark else "", getattr(error, "problem", error)
        raise InputError(f"{place}{where} is not valid YAML: {problem}. Check quotes and indentation.") from None
    return convert(root) if root else None


def _anchored(text: str, base: str) -> Anchored:
    anchored = Anchored(text)
    anchored.base = base
    return anchored


def _merged(old: Any, new: Any) -> Any:
    """Sections merge key by key. A bare path stands for a section's `files`, and leaves its other keys."""
    if isinstance(old, dict) and isinstance(new, str | list) and new:
        new = {"files": new}
    if isinstance(new, dict) and isinstance(old, str | list):
        old = {"files": old}
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def _explain(problem: ErrorDetails) -> str:
    place = [part for part in problem["loc"] if isinstance(part, str)]
    key = ".".join(place)
    if problem["type"] == "extra_forbidden":
        known = list(_section(place[:-1]).model_fields)
        close = difflib.get_close_matches(place[-1].lower(), known, 1)
        fix = f"Did you mean {'.'.join([*place[:-1], close[0]])}?" if close else f"Use one of: {', '.join(known)}."
        return f"{key} is not a setting. {fix}"
    if _is_unset(problem):
        key = key.removesuffix(".files")
        return f"{key} is not set. Add {key}=PATH."
    message = problem["msg"].removeprefix("Value error, ")
    return f"{key} is {problem['input']!r}. {message}." if key else f"{message}."


def _section(place: list[str]) -> type[BaseModel]:
    section: type[BaseModel] = Recipe
    for name in place:
        if field := section.model_fields.get(name):  # otherwise it is a name that the user chose
            section = section_of(field) or section
    return section
