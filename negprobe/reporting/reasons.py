"""Words for the codes that say why a sentence was skipped or a translation is unusable."""

import re

from negprobe.files import ASSETS
from negprobe.wordlists import WordLists

_REASONS = WordLists(ASSETS / "reasons.toml")


def describe_reason(code: str) -> str:
    """Give a clause such as "the line is blank", or a plugin's own code with spaces in it."""
    return str(_REASONS.entries.get(code, code.replace("_", " ")))


def without_codes(warning: str) -> str:
    """Turn a count such as "(3 no_cue)" into "(3 because the sentence has no negation)"."""

    def in_words(match: re.Match[str]) -> str:
        return f"because {describe_reason(match[0])}" if match[0] in _REASONS.entries else match[0]

    return re.sub(r"(?<=\d )[a-z]+(?:_[a-z]+)+(?=[,)])", in_words, warning)
