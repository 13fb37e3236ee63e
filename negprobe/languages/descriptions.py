"""What negprobe knows of each language. It all comes from the language's file."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from negprobe.languages.patterns import Notation, Pattern
from negprobe.protocols import Span

FOLDER = Path(__file__).parents[1] / "assets" / "languages"
"""The built-in languages are the files here. One with rules is also its language's detector."""


@dataclass(frozen=True)
class Language:
    """The fields are the keys of a language file, which docs/detectors/language-files.md lists."""

    language: str
    name: str = ""
    other_names: str = ""
    script: str = ""
    spaces: bool = True
    ignore_accents: str = ""
    common_words: str = ""
    told_from: str = ""
    error_words: str = ""
    encoding: str = ""
    nllb_code: str = ""
    sets: Mapping[str, Pattern] = field(default_factory=dict)
    lexical_negatives: Pattern = ""
    wordings: Mapping[str, Pattern] = field(default_factory=dict)

    def updated(self, entries: Mapping[str, Any]) -> "Language":
        """Take over what a file says. Its sets and wordings are added to those that there are."""
        given = {key.name: entries[key.name] for key in fields(self) if key.name in entries}
        for table in ["sets", "wordings"]:
            given[table] = {**getattr(self, table), **given.get(table, {})}
        return replace(self, **given)

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.sets, self.spaces, self.ignore_accents)

    def find_wording(self, name: str, text: str) -> list[Span]:
        return self.notation.spans(self.wordings[name], text)

    def find_lexical_negatives(self, text: str) -> list[Span]:
        return self.notation.spans(self.lexical_negatives, text)


_FILES = {
    file.stem: tomllib.loads(file.read_text(encoding="utf-8"))
    for file in sorted(FOLDER.glob("*.toml"))
}
BUILT_IN = {code: Language(code).updated(entries) for code, entries in _FILES.items()}
WITH_RULES = [code for code, entries in _FILES.items() if "rule" in entries]
NAMES = {code: language.name for code, language in BUILT_IN.items()}
"""The English name of each language that is described."""

_in_use = dict(BUILT_IN)


def described(code: str) -> Language:
    """A language that negprobe has never heard of has only the defaults."""
    return _in_use.get(code) or Language(code)


def built_in(code: str) -> Language:
    return BUILT_IN.get(code) or Language(code)


def use(language: Language) -> None:
    """Make this the description that reading, screening and counting go by.

    They are given only a language's code, so loading a detector sets its language's description.
    """
    _in_use[language.language] = language
    if language.name:
        NAMES[language.language] = language.name
    else:
        NAMES.pop(language.language, None)
