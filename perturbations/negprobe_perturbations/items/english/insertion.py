"""Negates the main verb of an English sentence, where that can be found without a parser."""

import re

from negprobe.protocols import Skip
from negprobe_perturbations.english.insertion import Slot, find_slot
from negprobe_perturbations.items.english.verbs import finite_forms, is_verb
from negprobe_perturbations.items.english.words import (
    RULES,
    insertion_pattern,
    listed,
    pattern,
    spaced,
    tokens,
)

_SUBJECT = insertion_pattern(
    '["“]?(?:{lead} )?(?:(?P<pronoun>{pronoun})|{subject})(?: (?P<adverb>always|usually|often))? '
)
_POSITIVE_ITEM = insertion_pattern(r"(?i)\b{positive_item}(?![\w-])")
_ORDER = re.compile(r"(?P<please>[Pp]lease,? )?(?P<verb>[A-Za-z][a-z]+)(?= )")
_WHY = re.compile(r"[Ww]hy (?:did|does|is|are|was|were) (?:you|he|she|it|we|they)(?= [a-z])")
_WORD = re.compile(r"(?<= )[a-z]+(?![\w'-])")
_INFORMAL = re.compile(r"\w'(?:m|re|ve|ll|d)\b|\b(?i:it|he|she|that|there)'s")
_OBJECT = pattern("object")
_NO_PLAIN_PREDICATE = pattern("no_plain_predicate")
_SECOND_VERB = pattern("second_verb")
_RESISTS = pattern("resists_insertion")
_LONGEST_SUBJECT = 120
_NO_INSERTION = Skip("no_safe_insertion")


def negate(sentence: str) -> str | Skip:
    why = _WHY.match(sentence)
    if "?" in sentence and not why:
        return Skip("question")
    if _POSITIVE_ITEM.search(sentence):
        return Skip("positive_item")
    if _RESISTS.search(spaced(tokens(sentence))):
        return _NO_INSERTION
    if why:
        return _joined(f"{why[0]} not", sentence[why.end() :])
    slot = find_slot(sentence)
    if isinstance(slot, Slot):
        return _after_auxiliary(sentence, slot)
    if slot.reason == _NO_INSERTION.reason:
        return slot
    return _order(sentence) or _with_do(sentence) or Skip("no_plain_verb")


def _joined(left: str, right: str) -> str | Skip:
    """`right` is what follows the negated verb."""
    return _NO_INSERTION if _NO_PLAIN_PREDICATE.match(spaced(tokens(right))) else left + right


def _after_auxiliary(sentence: str, slot: Slot) -> str | Skip:
    subject, _, auxiliary = slot.left.rpartition(" ")
    typed = sentence.removesuffix(slot.right)
    if typed != slot.left and auxiliary in ("am", "is", "are"):
        return _joined(f"{typed} not", slot.right)  # I'm not
    return _joined(f"{subject} {_negated(auxiliary, sentence)}", slot.right)


def _negated(auxiliary: str, sentence: str) -> str:
    """A sentence that has a contraction gets another, so that its register stays."""
    contracted = RULES.table("contracted").get(auxiliary)
    if contracted and _INFORMAL.search(sentence):
        return contracted
    return "cannot" if auxiliary == "can" else f"{auxiliary} not"


def _order(sentence: str) -> str | Skip | None:
    """Make "Do not mix it" of "Mix it". An object shows that the first word is no noun."""
    match = _ORDER.match(sentence)
    verb = match["verb"].lower() if match else ""
    if not match or not is_verb(verb):
        return None
    right = sentence[match.end() :]
    rest = spaced(tokens(right))
    if not (match["please"] or _OBJECT.match(rest)) or _SECOND_VERB.match(rest):
        return None
    if verb in listed("never_forbidden", "never_negated"):
        return _NO_INSERTION
    negation = _negated("do", sentence)
    negation = negation.capitalize() if match["verb"].istitle() else negation
    return _joined(f"{match['please'] or ''}{negation} {verb}", right)


def _with_do(sentence: str) -> str | Skip | None:
    """Make "She did not pay the bill" of "She paid the bill"."""
    for word in _WORD.finditer(sentence, 0, _LONGEST_SUBJECT):
        reading = finite_forms().get(word[0])
        subject = reading and _SUBJECT.fullmatch(sentence, 0, word.start())
        if not reading or not subject:
            continue
        verb, tense = reading
        right = sentence[word.end() :]
        rest = spaced(tokens(right))
        pronoun = (subject["pronoun"] or "").lower()
        if pronoun in listed("personal"):
            is_singular = pronoun in ("he", "she", "it")
            if tense != "did" and is_singular != (tense == "does"):
                return None
        # After a noun, "reports" may be a noun and "made" a participle, unless an object follows.
        elif tense == "do" or pronoun == "there" or not _OBJECT.match(rest):
            continue
        elif _SECOND_VERB.match(rest):
            return None
        if verb in listed("never_negated") or subject["adverb"] == "often":
            return _NO_INSERTION
        if verb in ("have", "do") and not re.match(" (?:an?|the|my|his|her|our|their|to) ", right):
            return _NO_INSERTION
        start = subject.start("adverb") if subject["adverb"] else word.start()
        adverb = sentence[start : word.start()]
        return _joined(f"{sentence[:start]}{_negated(tense, sentence)} {adverb}{verb}", right)
    return None
