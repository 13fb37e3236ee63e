"""Words for the codes that say why a sentence was skipped or a translation is unusable."""

from negprobe.files import ASSETS
from negprobe.wordlists import WordLists

_REASONS = WordLists(ASSETS / "reasons.toml")


def describe_reason(code: str) -> str:
    """Give a clause such as "the line is blank", or a plugin's own code with spaces in it."""
    return str(_REASONS.entries.get(code, code.replace("_", " ")))
