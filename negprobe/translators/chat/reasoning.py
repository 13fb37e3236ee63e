"""The blocks in which a model thinks before it answers."""

import re

EXTRA_TOKENS = 4096
"""A model that is seen to reason may write this many tokens more."""

_TAGS = ["think", "thinking", "thought", "reasoning", "seed:think"]
_BLOCKS = {
    **{f"<{tag}>": f"</{tag}>" for tag in _TAGS},
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel>": "<channel|>",
    "<|channel|>": "<|channel|>final<|message|>",
}


def is_marker(token: str) -> bool:
    """Tell whether a special token opens or closes a block, or is a part of what does."""
    return any(token in opening + closing for opening, closing in _BLOCKS.items())


def open_marker(text: str) -> str:
    """Give the marker that opens a block at the very end of a prompt, or an empty text."""
    return next((opening for opening in _BLOCKS if text.rstrip().endswith(opening)), "")


def after_reasoning(answer: str, source: str) -> str | None:
    """Give what follows the reasoning, or None if that never ends.

    A block may lack its opening, which a server's chat template has written. A marker that the
    source has too is text.
    """
    for opening, closing in _BLOCKS.items():
        ends = list(re.finditer(re.escape(closing), answer, re.IGNORECASE))
        if (extra := len(ends) - source.lower().count(closing.lower())) > 0:
            before, after = answer[: ends[extra - 1].start()], answer[ends[extra - 1].end() :]
            # A few models think after they have answered.
            answer = after if after.strip() or opening not in before else before.split(opening)[0]
        if answer.lower().count(opening.lower()) > source.lower().count(opening.lower()):
            return None
    return answer


def has_reasoning(answer: str, source: str) -> bool:
    return after_reasoning(answer, source) != answer
