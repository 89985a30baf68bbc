"""Prints settings.md from the types in `ditrain.settings`: python docs/make_settings.py > docs/settings.md"""

import json
from collections.abc import Iterator
from typing import get_origin

from pydantic import BaseModel

from ditrain.settings.fields import section_of
from ditrain.settings.recipe import Recipe


def rows(section: type[BaseModel], prefix: str) -> Iterator[str]:
    for name, field in section.model_fields.items():
        inner = section_of(field)
        plain = not field.is_required() and not isinstance(field.default, BaseModel)
        if field.description:
            default = f"`{json.dumps(field.default)}`" if plain else "required" if field.is_required() else ""
            yield f"| `{prefix}{name}` | {default} | {' '.join(field.description.split())} |"
        if inner and not prefix:
            yield from rows(inner, f"{name}.NAME." if get_origin(field.annotation) is dict else f"{name}.")


print("# Settings\n\nMade by `docs/make_settings.py`. A built-in recipe changes some of these defaults.")
print("`gold.train` and `gold.dev` take the same keys as `evaluate.NAME`.\n")
print("| Key | Default | Meaning |\n|---|---|---|", *rows(Recipe, ""), sep="\n")
