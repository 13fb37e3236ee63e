"""The word lists of removal.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def listed(*names: str) -> frozenset[str]:
    """The words of the named lists, together."""
    return frozenset(word for name in names for word in _load()["lists"][name].split())


def replacements(name: str) -> dict[str, str]:
    table: dict[str, str] = _load()[name]
    return table


def is_plural(word: str) -> bool:
    """By its shape, so a verb such as likes passes too."""
    if word in listed("irregular_plurals"):
        return True
    if word in listed("function_words", "singular_auxiliaries", "mass_nouns", "count_nouns"):
        return False
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))


@cache
def _load() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "removal.toml").read_text(encoding="utf-8"))
