"""A language's word lists and tables, from the words.toml beside its rules."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any


class WordLists:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "words.toml"

    def listed(self, name: str) -> frozenset[str]:
        return self._lists[name]

    def table(self, name: str) -> dict[str, str]:
        entries: dict[str, str] = self._data[name]
        return entries

    @cached_property
    def _data(self) -> dict[str, Any]:
        return tomllib.loads(self._file.read_text(encoding="utf-8"))

    @cached_property
    def _lists(self) -> dict[str, frozenset[str]]:
        return {name: frozenset(words.split()) for name, words in self._data["lists"].items()}
