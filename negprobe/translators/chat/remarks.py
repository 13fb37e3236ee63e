"""Recognises a refusal or a commentary, whose own negations would be taken for the source's."""

import re
from typing import Any

from negprobe.languages import Pair, has_words
from negprobe.screening.text import Text, word_list
from negprobe.translators.chat.patterns import DATA, has, pattern
from negprobe.translators.chat.wrapping import QUOTES

# The dot of "U.N." ends no sentence.
_END = rf"(?:[。！？]|(?<!\.[A-Z])[.!?](?=[\s{QUOTES}*]))[{QUOTES}*]*\s*"
_SENTENCE_BREAK = re.compile(rf"{_END}(?=\S)|\s*\n\s*")
_BRACKET = re.compile(r"[(（\[【]")
# An aside stands before the first sentence or after the last.
_ASIDE = re.compile(rf"{_END}[(（\[][^()（）]{{4,}}[)）\]]\W*$|^[(（][^()（）]{{12,}}[)）]\s")
_ALTERNATIVE = rf"{_END}(?:/|(?:or|oder|ou|sau)\s?[:{QUOTES}]|または|或者?[:：{QUOTES}])"
_NOTE = rf"(?:^|{_END}|[(（\[]|\s[-–—]\s)[\s*※]*<note>\**\s?[:：]"


def has_remark(source: str, answer: str, pair: Pair) -> bool:
    """Tell whether an unwrapped answer says something that its source doesn't account for."""
    is_covered = pair.source in DATA["sources"].split()
    rules = (rule for rule in DATA["rules"] if is_covered or rule.get("any_source"))
    return (
        any(_applies(rule, source, answer) for rule in rules)
        or _has_extra_lines(source, answer)
        or _has_aside(source, answer)
        or _has_extra_sentences(source, answer, is_covered)
        or _has_english_sentence(source, answer, pair)
    )


def _applies(rule: dict[str, Any], source: str, answer: str) -> bool:
    return (
        all(has(expression, answer) for expression in rule["answer"])
        and has(rule.get("when", ""), source)
        and not all(has(expression, source) for expression in rule["unless"])
    )


def _sentences(text: str) -> list[str]:
    return list(filter(has_words, _SENTENCE_BREAK.split(text)))


def _has_extra_lines(source: str, answer: str) -> bool:
    """A source is one line. Its translation may have a line for each of its sentences."""
    lines = list(filter(has_words, answer.splitlines()))
    return len(lines) > 1 and (
        len(lines) > len(_sentences(source)) or len(_sentences(answer)) > len(_sentences(source))
    )


def _has_aside(source: str, answer: str) -> bool:
    """Find a bracket after the last sentence, a "Note:" or a second version."""
    if _ASIDE.search(answer) and not _BRACKET.search(source):
        return True
    if has(_ALTERNATIVE, answer) and not has("<either>", source):
        return True
    note = pattern(_NOTE).search(answer)
    if not note or len(re.findall("[:：]", answer)) <= len(re.findall("[:：]", source)):
        return False
    return not has("<about_note>", source)


def _has_extra_sentences(source: str, answer: str, is_covered: bool) -> bool:
    """An answer has more sentences than its source, and is too long or speaks of wording."""
    sentences = _sentences(answer)
    if len(sentences) <= len(_sentences(source)):
        return False
    if _length(answer) > 2.2 * _length(source) + 25:
        return True
    if not is_covered:
        return False
    if has("<wording>", answer) and not has("<wording>|<about_wording>", source):
        return True
    return _has_spare_negation(source, sentences)


def _has_spare_negation(source: str, sentences: list[str]) -> bool:
    """A source of one clause has had its whole translation, and a negated sentence follows."""
    if re.search("[,，、;；:：…—–]| - ", source) or len(_sentences(source)) > 1:
        return False
    first, rest = sentences[0], " ".join(sentences[1:])
    # A misplaced "not" may rightly come out as a sentence of its own, but as a short one.
    is_spare = _length(first) >= 0.7 * _length(source) and _length(rest) >= 20
    return is_spare and has("<negation>", rest)


def _length(text: str) -> float:
    """Count characters, of which those of East Asia stand for several letters."""
    return sum(2.5 if "\u3400" <= c <= "\ud7af" else 1.3 if c >= "\u3040" else 1 for c in text)


def _has_english_sentence(source: str, answer: str, pair: Pair) -> bool:
    """Find a sentence or a bracket in English, with words that the source lacks."""
    if pair.target == "en":
        return False
    known = Text.of(source).vocabulary
    for part in (part for sentence in _sentences(answer) for part in re.split("[(（:]", sentence)):
        words = [word for word in Text.of(part).words if word.lower() not in known]
        english = {word.lower() for word in words} & (word_list("english") | DATA.listed("english"))
        is_prose = sum(map(str.islower, words)) >= 2
        if is_prose and len(english) >= 2 and english - DATA.listed("also_foreign"):
            return True
    return False
