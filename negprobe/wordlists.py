"""The one loader of the TOML files that hold word lists, tables and rules."""

import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Any


class WordLists:
    """A TOML file, which is read on first use. `lists["rule"]` is an entry as TOML gives it.

    A word list is a text of words with white space between them. `section` is the table in which
    `listed` looks for lists; without it, they are at the top of the file.
    """

    def __init__(self, file: Path, section: str | None = None) -> None:
        self._file = file
        self._prefix = [section] if section else []
        # Rules ask for the same lists at every word.
        self.listed = cache(self._listed)

    @cached_property
    def entries(self) -> dict[str, Any]:
        return tomllib.loads(self._file.read_text(encoding="utf-8"))

    def __getitem__(self, name: str) -> Any:
        return self.entries[name]

    def table(self, name: str) -> dict[str, str]:
        """Return a table that gives a text for each word, such as its antonym."""
        table: dict[str, str] = self.entries[name]
        return table

    def _listed(self, *names: str) -> frozenset[str]:
        """Return the words of all these lists. A dot leads into a table: `context.before_verb`."""
        words: set[str] = set()
        for name in names:
            entry: Any = self.entries
            for key in [*self._prefix, *name.split(".")]:
                entry = entry[key]
            words.update(entry.split())
        return frozenset(words)
