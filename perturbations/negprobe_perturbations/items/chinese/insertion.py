"""Negates a Chinese sentence of one clause, where a plain subject leads up to a known predicate."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from negprobe.protocols import Skip
from negprobe.wordlists import WordLists
from negprobe_detectors.chinese.sentence import Word, fold, segment
from negprobe_detectors.english.phrases import expand_classes

RULES = WordLists(Path(__file__).with_name("rules.toml"), "lists")
listed = RULES.listed

_QUESTION = re.compile("[？吗呢]|什么|怎么|[谁哪]")
_SEVERAL_CLAUSES = re.compile('[，；：。！—…“”"「」（）()].')
_RESISTS = re.compile(expand_classes(RULES["resists_insertion"], RULES.table("classes")))
_AMOUNT = re.compile("[0-9０-９两二三四五六七八九十百千万些点]|一(?!起)|^个|很|多|的[。！]?$")
_SUBJECT_TAGS = ("n", "r", "t", "s", "f", "eng", "uj", "k", "vn")
_LONGEST = 60
_NO_INSERTION = Skip("no_safe_insertion")


def negate(sentence: str) -> str | Skip:
    text, origins = fold(sentence)
    if _QUESTION.search(text):
        return Skip("question")
    if _SEVERAL_CLAUSES.search(text) or re.search("[一-鿿] [一-鿿]", sentence):
        return Skip("several_clauses")
    if _RESISTS.search(text) or len(text) > _LONGEST:
        return Skip("positive_item")
    words = [word for word in segment(text) if word.text not in "。！."]
    if len(words) > 1 and words[0].text == "请":
        is_order = words[1].text.startswith(tuple(listed("forbidden")))
        return f"{sentence[0]}不要{sentence[1:]}" if is_order else _NO_INSERTION
    place = next((i for i, word in enumerate(words) if not _may_be_subject(word)), 0)
    if not place or not _is_subject(words[:place], words[place]):
        return Skip("no_plain_verb")
    negator = _negator(words[place:], text[words[place].end :])
    if negator is None:
        return _NO_INSERTION
    is_traditional = not set(re.findall("[一-鿿]", sentence)).issubset(text)
    negator = negator.replace("没", "沒") if is_traditional else negator
    start = origins[words[place].start]
    if words[place].text == "可以":  # Its usual negative is 不能.
        return f"{sentence[:start]}不能{sentence[start + 2 :]}"
    # 很 is only there to carry an adjective, so 不 takes its place: 我很忙, 我不忙.
    return sentence[:start] + negator + sentence[start + (words[place].text[0] == "很") :]


def is_adjective(word: Word) -> bool:
    is_tagged = word.tag in ("a", "ad", "an") and word.text not in listed("no_adjectives")
    return is_tagged or word.text in listed("adjectives")


def _may_be_subject(word: Word) -> bool:
    is_predicate = word.text in listed("takes_bu") or word.text.startswith(("很", "有"))
    return word.tag.startswith(_SUBJECT_TAGS) and not is_predicate


def _is_subject(words: Sequence[Word], verb: Word) -> bool:
    """Say whether the words are only a subject, so that the negator belongs right after them."""
    last = words[-1]
    if last.text == "的" or last.text in listed("no_last_subjects"):
        return False
    # After 的 such a word is a noun: 我的建议是这个.
    if any(b.text in listed("no_subjects") and a.text != "的" for a, b in pairwise(words)):
        return False
    if verb.text in ("在", "有") and len(last.text) == 1:
        return last.tag == "f" or last.text in listed("short_subjects")
    return True


def _negator(predicate: Sequence[Word], rest: str) -> str | None:
    """`rest` is the text after the predicate's first word."""
    first, *others = predicate
    if first.text.startswith("很"):
        graded = [*segment(first.text[1:]), *others]
        is_liking = graded and graded[0].text in listed("graded_verbs")
        return "不" if is_liking or (len(graded) == 1 and is_adjective(graded[0])) else None
    if not others or "很" in rest:
        return None
    # In 我喜欢的书是这本 and 他在的时候, the first verb is inside the subject.
    has_second_verb = any(word.text in listed("main_verbs") for word in others)
    if others[0].text == "的" or (has_second_verb and first.text not in listed("takes_clause")):
        return None
    if "的" in re.sub("[我你您他她它们]的", "", rest) and first.text != "是":
        return None
    if first.text == "有":
        is_plain = all(word.tag[0] == "n" for word in others) and not _AMOUNT.search(rest)
        return "没" if is_plain else None
    if first.text == "在":
        # The segmenter tags many an action as a noun: 在上厕所.
        is_place = others[-1].tag in ("s", "f", "ns") or rest.rstrip("。！.") in listed("places")
        has_verb = any(w.tag[0] not in "nrsf" or w.text in listed("no_subjects") for w in others)
        return "不" if is_place and not has_verb else None
    # 我想他会来 is "I think", 这是红的 has no noun, and 我要三杯 would deny only the amount.
    if first.text == "想" and others[0].tag[0] in "nr":
        return None
    if first.text == "是" and is_adjective(others[0]) and all(w.text == "的" for w in others[1:]):
        return None
    if first.text != "是" and _AMOUNT.search(rest):
        return None
    if first.text in listed("experiences") or first.text + others[0].text in listed("experiences"):
        return None if re.search("[次遍回]", rest) else "没"
    # 不 can't negate an experience: 他爱过她.
    return "不" if first.text in listed("takes_bu") and others[0].text != "过" else None
