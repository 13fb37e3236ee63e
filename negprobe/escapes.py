"""Making users' text safe to show, wherever it may reach a terminal or a log."""

import re

# Control characters other than tab and newline, the marks that reverse the direction of the text
# after them, and halves of characters, which UTF-8 can't hold.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    r"""Spell out each control character as Python does, so that ESC reads `\x1b`."""
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
