"""Takes one negation out of an English sentence, and mends what depended on it."""

import re
from os.path import commonprefix
from typing import cast

from negprobe.protocols import Cue, Skip
from negprobe_perturbations.english.items import Occurrence, find_items
from negprobe_perturbations.english.neutralising import is_polarity_use, neutralise
from negprobe_perturbations.english.removal import remove_cue
from negprobe_perturbations.items.english.verbs import Tense, inflect
from negprobe_perturbations.items.english.words import (
    RULES,
    auxiliary_in,
    capitalised,
    listed,
    marked,
    pattern,
    spaced,
    tokens,
)

POLARITY_ITEMS = tuple(RULES["polarity_items"])
_REMOVABLE = pattern("removable_not")
_WHY = pattern("why")
_ORDER = pattern("order")
_OWN_LICENSOR = pattern("own_licensor")
_DO = re.compile(r"(?i)\b(do|does|did) $")
_VERB = re.compile(rf" ((?:(?:{'|'.join(listed('before_verb'))}) )?)([a-z]+|[A-Z]+)(?![\w'-])")
_NO_REMOVAL = Skip("no_safe_removal")


def affirm(sentence: str, cue: Cue, has_other_cue: bool) -> str | Skip:
    if cue.text.lower() == "not" or auxiliary_in(cue):
        affirmative = _without_not(sentence, cue)
    elif cue.kind == "affixal" and cue.text.lower() not in listed("plain_affixes"):
        return Skip("implicit_negation")
    else:
        affirmative = remove_cue(sentence, cue, keep_npis=True)
    if affirmative is None:
        return _NO_REMOVAL
    # The rules that tell a polarity use read a sentence whose cue is gone.
    uses = [use for use in polarity_items(affirmative) if is_polarity_use(affirmative, use)]
    edit = len(commonprefix([sentence, affirmative]))  # noqa: RUF071 (these are not paths)
    if all(use.end <= edit for use in uses):
        return affirmative
    # Only an item that this cue licenses may change: not that of "Don't go if anyone calls."
    between = spaced(tokens(affirmative[edit : uses[-1].start]))
    if has_other_cue or uses[0].end <= edit or _OWN_LICENSOR.search(between):
        return Skip("no_safe_neutral")
    neutral = neutralise(affirmative, POLARITY_ITEMS)
    return Skip("no_safe_neutral") if neutral == affirmative else neutral


def polarity_items(sentence: str) -> list[Occurrence]:
    lowered = sentence.lower()
    return find_items(sentence, [item for item in POLARITY_ITEMS if item in lowered])


def _without_not(sentence: str, cue: Cue) -> str | None:
    words = marked(sentence, cue)
    is_why = _WHY.search(words)
    if not (is_why or _REMOVABLE.search(words)):
        return None
    left, right = sentence[: cue.start], sentence[cue.end :]
    auxiliary = auxiliary_in(cue)
    if not right.startswith(" ") or not (auxiliary or left.endswith(" ")):
        return None
    if auxiliary:
        left += f"{auxiliary.upper() if cue.text.isupper() else auxiliary} "
    do = _DO.search(left)
    if is_why or not do:
        return left[:-1] + right
    phrase = _finite(right, cast(Tense, do[1].lower()))
    is_capital = _ORDER.search(words) and sentence[do.start()].isupper()
    if phrase and is_capital and not re.search(r"[\w,] $", left[: do.start()]):
        phrase = capitalised(phrase)
    return phrase and left[: do.start()] + phrase


def _finite(right: str, tense: Tense) -> str | None:
    """Put the tense of "do" on the verb: " always pay it" gives "always paid it"."""
    match = _VERB.match(right)
    if match is None:
        return None
    verb = match[2].lower()
    if verb in listed("no_verbs", "before_verb") or re.search("(?<![pe])(?<!^f)ly$", verb):
        return None
    form = inflect(verb, tense)
    return form and match[1] + (form.upper() if match[2].isupper() else form) + right[match.end() :]
