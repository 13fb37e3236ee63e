"""Removes one English cue and leaves a grammatical affirmative sentence, or declines to."""

from collections.abc import Callable

from negprobe.protocols import Cue
from negprobe_perturbations.english.removal import determiners, words
from negprobe_perturbations.english.removal.site import Site

__all__ = ["remove_cue"]

_REMOVALS: dict[str, Callable[[Site], str | None]] = {
    "no": determiners.no,
    "none": determiners.none,
    "neither": determiners.neither,
    "nor": determiners.neither_do_i,
    **dict.fromkeys(["without", "w/o", "w/out"], words.without),
    **dict.fromkeys(words.PRONOUNS, words.pronoun),
    **dict.fromkeys(words.ADVERBS, words.adverb),
}


def remove_cue(sentence: str, cue: Cue, *, keep_npis: bool = False) -> str | None:
    """`sentence` without `cue`, or None where no safe edit is known.

    The cue is any that the English detector finds, but for an idiom, a not or a contraction.
    A cue that licenses a negative polarity item stays ("I saw anything" is not English), unless
    `keep_npis` says that stranding the item is the point.
    """
    site = Site(sentence, cue.start, cue.end)
    if cue.kind == "idiom" or site.is_in_title() or (site.licenses_npi() and not keep_npis):
        return None
    if cue.kind == "affixal":
        return words.remove_affix(site)
    return _REMOVALS.get(site.word, words.antonym)(site)
