"""Lifting a one-word cue out of its sentence, leaving its punctuation behind."""

from dataclasses import dataclass

from negprobe.languages import has_words
from negprobe.protocols import Skip
from negprobe_perturbations.english.probes import Probe


@dataclass(frozen=True)
class Lifted:
    words: list[str]
    """The other whitespace-separated words."""
    position: int
    """How many of them stood before the cue."""


def lift(probe: Probe) -> Lifted | Skip:
    before, after = probe.original[: probe.cue.start], probe.original[probe.cue.end :]
    *left, head = before.split(" ")
    tail, *right = after.split(" ")
    if head and tail:
        return Skip("enclosed_cue")  # "(not)" would leave "()"
    if not has_words(before + after):
        return Skip("cue_alone")
    position = len(left)
    if tail and left:
        left[-1] += tail  # "I hope not." leaves "I hope."
    elif head and right:
        right[0] = head + right[0]  # "(not yet)" leaves "(yet)"
    elif tail:
        right[:1] = [" ".join([tail, *right[:1]])]
    elif head:
        left.append(head)
        position += 1
    return Lifted(left + right, position)
