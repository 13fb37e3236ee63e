"""The regular expressions of answers.toml."""

import re
from functools import cache
from pathlib import Path

from negprobe.wordlists import WordLists

DATA = WordLists(Path(__file__).with_name("answers.toml"))


def expanded(expression: str) -> str:
    """Replace each <name> by the alternatives that are listed under that name."""
    lists = DATA["patterns"]
    return re.sub(r"<(\w+)>", lambda name: f"(?:{expanded('|'.join(lists[name[1]]))})", expression)


@cache
def pattern(expression: str) -> re.Pattern[str]:
    return re.compile(expanded(expression), re.IGNORECASE)


def has(expression: str, text: str) -> bool:
    return bool(pattern(expression).search(text.replace("’", "'")))
