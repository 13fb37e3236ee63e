"""The word lists of words.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_load()["lists"][name].split())


def table(name: str) -> dict[str, str]:
    entries: dict[str, str] = _load()[name]
    return entries


@cache
def _load() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
