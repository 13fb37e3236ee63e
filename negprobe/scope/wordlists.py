"""The word lists and patterns of `languages.toml`."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError

Words = frozenset[str]


@dataclass(frozen=True)
class WordLists:
    """The data file explains each of these."""

    kinds: Words
    cue_parts: tuple[tuple[str, re.Pattern[str]], ...]
    split_cue: tuple[str, ...]
    pauses: Words
    openers: Words
    closers: Words
    subjects: Words = frozenset()
    relatives: Words = frozenset()
    joiners: Words = frozenset()
    pronouns: Words = frozenset()
    forward: Words = frozenset()
    answers: Words = frozenset()
    determiners: Words = frozenset()
    phrase_ends: Words = frozenset()


def read_languages() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))


@cache
def load_wordlists(language: str) -> WordLists:
    languages = read_languages()
    if language not in languages:
        raise NegprobeError(
            f"no scope rule or word splitter for the language {language!r}; "
            f"choose from {', '.join(languages)}"
        )
    lists = languages[language]
    parts = lists.pop("cue_parts", [])
    return WordLists(
        kinds=frozenset(lists.pop("kinds")),
        cue_parts=tuple((one["kind"], re.compile(one["pattern"], re.IGNORECASE)) for one in parts),
        split_cue=tuple(lists.pop("split_cue", {"words": ""})["words"].split()),
        **{name: frozenset(entry["words"].split()) for name, entry in lists.items()},
    )
