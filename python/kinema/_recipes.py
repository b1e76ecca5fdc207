"""Recipes, with overrides given as Python values."""

import json
import os
from collections.abc import Mapping
from typing import Any

from kinema import _core

StrPath = str | os.PathLike[str]
Settings = Mapping[str, Any]


def recipes() -> dict[str, str]:
    """The names of the built-in recipes, each with its summary."""
    return {recipe.name: recipe.summary for recipe in _core.list_built_in_recipes()}


def recipe_text(recipe: StrPath = "default", settings: Settings | None = None) -> str:
    """A recipe as TOML, with every key."""
    return read_recipe(recipe, settings).toml


def read_recipe(recipe: StrPath, settings: Settings | None) -> _core.Recipe:
    """`recipe` is a built-in one's name, a file, or several lines of TOML."""
    if isinstance(recipe, str) and "\n" in recipe:
        return _core.Recipe.parse(recipe, "recipe", format_assignments(settings))
    return _core.Recipe.load(os.fspath(recipe), format_assignments(settings))


def format_assignments(settings: Settings | None) -> list[str]:
    return [f"{key}={_format_toml_value(key, value)}" for key, value in (settings or {}).items()]


def _format_toml_value(key: str, value: Any) -> str:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        value = value.tolist()
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        pairs = (
            f"{_format_toml_value(key, name)}={_format_toml_value(key, item)}"
            for name, item in value.items()
        )
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_format_toml_value(key, item) for item in value) + "]"
    raise TypeError(f"{key} is {value!r}, but must be a number, string, list, array or dict")
