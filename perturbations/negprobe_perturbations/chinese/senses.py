"""Which of its uses a negator has. The segmenter's tags are only hints, so lists come first."""

from typing import Literal

from negprobe_perturbations.chinese import listed
from negprobe_perturbations.chinese.probes import Probe


def is_potential(probe: Probe) -> bool:
    """Say whether 不 stands between a verb and its complement, as in 听不懂."""
    verb = probe.folded.word_before(probe.start)
    if probe.negator != "不" or not verb.text or not probe.words_after:
        return False
    complement = probe.words_after[0].text
    if verb.text in listed("takes_clause") or complement in listed("no_complements"):
        return False
    if verb.text in listed("reporting"):
        return probe.after.startswith(tuple(listed("after_reporting")))
    whole = probe.folded.word_at(probe.start)
    # The segmenter may take a short verb into the word before it: 我也|听 but 我能听|不懂.
    is_short = len(verb.text) == 1 or whole.start == probe.start - 1
    if is_short and verb.text[-1] in listed("potential_verbs"):
        # 书上不会有 and 做得不好 have no verb before the 不.
        is_verb = verb.text not in "上下得过" or whole.start < probe.start
        return is_verb and probe.after.startswith(tuple(listed("complements")))
    return verb.tag[0] == "v" and complement in listed("bound_complements")


def sense_of_mei(probe: Probe) -> Literal["have", "auxiliary"] | None:
    """没有钱 is "not have"; 没有去 is "did not". None where it could be either, or compares."""
    if not probe.words_after:
        return None
    word, *rest = probe.words_after
    if word.text in listed("things") or probe.after.startswith(("人", "钱")):
        # 没有工作过, 没用筷子
        return None if _has_object_or_aspect(probe) else "have"
    if _may_be_relative_clause(probe):
        return None
    if word.text in listed("actions") or word.text in listed("stative"):
        return "auxiliary"
    if word.tag in ("v", "vq"):
        return "auxiliary" if _is_surely_verb(probe) else None
    if word.tag in ("n", "nz", "ng", "nt", "eng"):
        # 猫没有狗大 compares.
        compares = rest and rest[-1].tag == "a"
        return None if compares or _may_be_action(probe) else "have"
    if word.tag in ("a", "b") and rest and rest[0].text == "的":
        return "have"  # 没有好的办法
    return None


def _is_surely_verb(probe: Probe) -> bool:
    """Many nouns of two characters are tagged as verbs: 没有驾照."""
    word, *rest = probe.words_after
    if rest and rest[0].text == "的":
        return False  # 没有吃的东西 is "has nothing to eat".
    if len(word.text) == 1:
        # Alone after the full 没有, a character may be a noun: 没有顶.
        return probe.negator == "没" or bool(rest) or word.text in _short_verbs()
    return word.text[-1] in listed("results") or _has_object_or_aspect(probe)


def _may_be_action(probe: Probe) -> bool:
    """Many verbs are tagged as nouns, most of them with their object: 没有跑步, 没有笑话你."""
    word, *rest = probe.words_after
    if rest and (rest[0].text in ("过", "到", "好些") or rest[0].text in listed("persons")):
        return True
    return word.text[0] in _short_verbs() and word.text[0] not in listed("noun_starts")


def _may_be_relative_clause(probe: Probe) -> bool:
    """店里没有适合我的帽子 is "has no hat that suits me", and not "didn't suit my hat"."""
    is_place = probe.before.endswith(tuple(listed("locations")))
    has_head = probe.after.endswith("的人") or (is_place and "的" in probe.after)
    return has_head and probe.words_after[0].tag[0] in "vp"


def _short_verbs() -> frozenset[str]:
    return listed("verbs", "potential_verbs", "actions")


def _has_object_or_aspect(probe: Probe) -> bool:
    word, *rest = probe.words_after
    if not rest or word.tag[0] not in "vp":
        return False
    return rest[0].tag[0] in "nr" or rest[0].text in ("过", "到", "好", "完")
