"""The rule file, and a sentence's words as its patterns see them."""

import re
from pathlib import Path

from negprobe.protocols import Cue
from negprobe.wordlists import WordLists
from negprobe_detectors.english.phrases import expand_classes
from negprobe_perturbations.english.insertion import RULES as INSERTION_RULES

RULES = WordLists(Path(__file__).with_name("rules.toml"), "lists")
listed = RULES.listed

_TOKEN = re.compile(
    r"(?:mrs?|ms|dr|st)\.|(?:[a-z]\.){2,}|\w+(?:(?:-|(?<=\d)[.,:])\w+)*|(?<=\w)'\w+|\S"
)
_CONTRACTION = re.compile(r"(?i)(?P<stem>[a-z]+?)n'?t|(?P<can>can)not")
_AUXILIARIES = {"ca": "can", "wo": "will", "sha": "shall"}


def pattern(name: str) -> re.Pattern[str]:
    return whole_tokens(RULES["patterns"][name])


def whole_tokens(text: str) -> re.Pattern[str]:
    return re.compile(f" (?:{expand_classes(text, RULES.table('classes'))}) ")


def insertion_pattern(text: str) -> re.Pattern[str]:
    """Compile a pattern with the classes of `insert`, which know a plain subject."""
    return re.compile(expand_classes(text, INSERTION_RULES.table("classes")))


def auxiliary_in(cue: Cue) -> str | None:
    """Give the auxiliary that a cue such as "won't", "dont" or "cannot" holds."""
    match = _CONTRACTION.fullmatch(cue.text)
    stem = match and (match["stem"] or match["can"]).lower()
    return _AUXILIARIES.get(stem, stem) if stem else None


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def spaced(words: list[str]) -> str:
    return " ".join([" <s>", *words, "</s> "])


def marked(sentence: str, cue: Cue) -> str:
    """Give what the patterns see, such as `<s> i can ⟦not⟧ go . </s>` for "I can't go"."""
    auxiliary = auxiliary_in(cue)
    middle = [auxiliary, "⟦not⟧"] if auxiliary else [f"⟦{cue.text.lower()}⟧"]
    return spaced([*tokens(sentence[: cue.start]), *middle, *tokens(sentence[cue.end :])])


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
