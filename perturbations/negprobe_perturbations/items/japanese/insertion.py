"""Negates the last predicate of a Japanese sentence of one clause, in its tense and politeness."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from negprobe.protocols import Skip
from negprobe.wordlists import WordLists
from negprobe_detectors.english.phrases import expand_classes
from negprobe_detectors.japanese.mecab import Word, tokenize

RULES = WordLists(Path(__file__).with_name("rules.toml"), "lists")
listed = RULES.listed

_END = re.compile(r"[。．.！!]?$")
_RESISTS = re.compile(expand_classes(RULES["resists_insertion"], RULES.table("classes")))
_A_STEMS = dict(zip("くぐすつぬぶむるう", "かがさたなばまらわ", strict=True))
_POLITE = {"ます": "ません", "ました": "ませんでした"}
_COPULAS = {
    "だ": "ではない",
    "だった": "ではなかった",
    "です": "ではありません",
    "でした": "ではありませんでした",
    "である": "ではない",
    "であった": "ではなかった",
}
_ADJECTIVE = {"": "くない", "た": "くなかった", "です": "くないです", "たです": "くなかったです"}
_VERB = {"": "ない", "た": "なかった", "だ": "なかった"}
_REQUEST = re.compile("[てで](ください|下さい)")
# A program's message leaves its topic out: ファイルを保存しました.
_HAS_TOPIC = re.compile("[^が]*(?:は|を[一-鿿]{2}しました$)")
_LONGEST = 32
"""Characters. A longer sentence mostly takes its event for granted, and reads oddly negated."""
_NO_INSERTION = Skip("no_safe_insertion")


def negate(sentence: str) -> str | Skip:
    body = _END.sub("", sentence, count=1)
    if body.endswith(("?", "？", "か", "の")):
        return Skip("question")
    if len(body) > _LONGEST:
        return Skip("several_clauses")
    if _RESISTS.search(body):
        return Skip("positive_item")
    # A headline tells the past in the plain form, and 涙が流れた, with no topic, reports a scene.
    is_headline = body == sentence and body.endswith(tuple(_A_STEMS))
    if is_headline or not (_HAS_TOPIC.match(body) or _REQUEST.search(body)):
        return _NO_INSERTION
    tokens = list(tokenize(body))
    words = [word for word, *_ in tokens]
    # The predicate is the last word that inflects or is followed by the copula.
    for place in reversed(range(max(0, len(words) - 4), len(words))):
        _, start, end = tokens[place]
        if negated := _negated(words[place], body[end:]):
            if reason := _obstacle(words[: place + 1]):
                return Skip(reason)
            return body[:start] + negated + sentence[len(body) :]
    return Skip("no_plain_verb")


def _negated(word: Word, ending: str) -> str | None:
    """Give the word and its ending, negated: 行っ and た give 行かなかった."""
    if word.pos.startswith(("名詞", "代名詞", "形状詞-一般", "接尾辞-名詞的", "接尾辞-形状詞的")):
        return word.surface + _COPULAS[ending] if ending in _COPULAS else None
    if word.conjugation in ("形容詞", "助動詞-タイ"):
        root = re.fullmatch("(.+)(?:い|かっ)", word.surface)
        is_whole = root and word.surface.endswith("かっ") == ending.startswith("た")
        if not (root and is_whole and ending in _ADJECTIVE):
            return None
        return ("よ" if word.surface == "いい" else root[1]) + _ADJECTIVE[ending]
    if not (word.pos.startswith("動詞") or word.lemma in ("れる", "られる", "せる", "させる")):
        return None
    if ending in _POLITE:
        return word.surface + _POLITE[ending]
    if not ending and not word.form.startswith(("終止形", "連体形")):
        return None
    stem = "" if word.lemma == "有る" else _nai_stem(word, is_plain=not ending)
    if stem is None:
        return None
    if request := _REQUEST.fullmatch(ending):
        is_request = stem and word.lemma not in listed("never_forbidden")
        return f"{stem}ないで{request[1]}" if is_request else None
    return stem + _VERB[ending] if ending in _VERB else None


def _nai_stem(verb: Word, is_plain: bool) -> str | None:
    """Give the stem before ない, from the dictionary form or from the form before た and て."""
    surface, kind = verb.surface, verb.conjugation
    if kind.startswith("五段"):
        last = _A_STEMS.get(verb.lemma[-1])
        return surface[:-1] + last if last and len(surface) > 1 else None
    if kind == "カ行変格":
        return "来" if surface[0] == "来" else "こ"
    if kind == "サ行変格":
        return "し" if surface in ("する", "し") else None  # 愛する has 愛さない
    if kind.startswith(("上一段", "下一段", "助動詞-レル")):
        return surface.removesuffix("る") if is_plain else surface
    return None


def _obstacle(words: Sequence[Word]) -> str | None:
    """`words` ends with the predicate."""
    if not listed("never_negated").isdisjoint(word.lemma for word in words[-3:]):
        return _NO_INSERTION.reason
    if len(words) > 1 and words[-1].lemma == "有る" and words[-2].surface in ("で", "て"):
        return _NO_INSERTION.reason
    # A noun that a clause leads up to may be grammar: 行く予定だ, 来たところだ.
    if len(words) > 1 and words[-1].form == "*" and words[-2].pos.startswith(("動詞", "助動詞")):
        is_adjective = words[-2].surface == "な"
        if not is_adjective:
            return _NO_INSERTION.reason
    for word, following in pairwise(words):
        is_auxiliary = word.surface in ("て", "で") and following.lemma in listed("after_te")
        if word.pos == "助詞-接続助詞" and not is_auxiliary:
            return "several_clauses"
        if word.form.startswith("仮定形") or (word.form != "*" and following.pos.endswith("読点")):
            return "several_clauses"
        # 学生で、 and 発生し 3 人が: a clause may end in a stem, with or without a comma.
        is_stem = word.pos.startswith(("動詞", "助動詞")) and word.form.startswith("連用形")
        if (word.lemma, word.surface) == ("だ", "で") or (is_stem and following.pos[:2] == "名詞"):
            return "several_clauses"
        if word.pos == "副詞" and word.surface not in listed("adverbs"):
            return "positive_item"
        if word.pos.startswith("助詞") and word.surface in listed("focus_particles"):
            return "positive_item"
        if word.pos.startswith("感動詞"):
            return "answer"
    return None
