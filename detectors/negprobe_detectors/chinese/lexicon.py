"""The word lists of data/chinese.toml."""

import re
from functools import cache

from ..wordlists import load_wordlists


@cache
def words(table: str, name: str) -> frozenset[str]:
    return frozenset(load_wordlists("chinese")[table][name].split())


def any_word(table: str) -> re.Pattern[str]:
    """A pattern whose group 1 is the longest word of a table that starts at each position.

    Matches overlap, so that a word refused by one check doesn't hide the next: 是非 in 是非常.
    """
    found = {word for name in load_wordlists("chinese")[table] for word in words(table, name)}
    by_initial: dict[str, list[str]] = {}
    for word in sorted(found, key=lambda word: (-len(word), word)):
        by_initial.setdefault(word[0], []).append(word[1:])
    # Grouping by first character spares the engine from trying every word at every position.
    branches = "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in by_initial.items())
    return re.compile(f"(?=[{''.join(by_initial)}])(?=({branches}))")
