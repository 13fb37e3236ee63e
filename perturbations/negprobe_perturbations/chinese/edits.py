"""The change that makes a negated Chinese clause affirmative."""

import re
from typing import NamedTuple

from negprobe_detectors.chinese.sentence import segment
from negprobe_perturbations.chinese import listed, table
from negprobe_perturbations.chinese.probes import Probe
from negprobe_perturbations.chinese.senses import is_potential, sense_of_mei

_LONGEST_EVENT = 10
"""Characters after 没. A longer clause is rarely one verb and its object."""
_PAST_TIME = re.compile("[今昨前那当每]天|[今去前那]年|上个?(?:月|周|星期)")


class Edit(NamedTuple):
    """Offsets are in the folded text."""

    start: int
    end: int
    text: str = ""


def affirm(probe: Probe) -> list[Edit] | None:
    """Edits from left to right, or None where no safe ones are known."""
    if probe.cue.kind == "clausal":
        match probe.negator:
            case "不":
                return _bu(probe)
            case "没" | "没有":
                return _mei(probe)
            case "别" | "勿":
                return _command(probe, probe.end)
    return _listed_word(probe)


def _deletion(probe: Probe, text: str = "") -> Edit:
    # Emphatic 并 exists only with a negator, so it goes too: 并不难, 难.
    emphatic = probe.folded.word_before(probe.start).text == "并"
    return Edit(probe.start - emphatic, probe.end, text)


def _bu(probe: Probe) -> list[Edit] | None:
    if not probe.words_after:
        return None
    word = probe.words_after[0]
    if probe.after[0] == "得" and probe.before[-1:] in listed("before_de"):
        return [_deletion(probe)]  # 舍不得, 舍得
    if is_potential(probe):
        return [Edit(probe.start, probe.end, "得")]  # 听不懂, 听得懂
    verb = probe.folded.word_before(probe.start)
    if word.text == "好" and verb.tag == "v" and len(verb.text) == 1 and verb.text != "是":
        return None  # 说不好 may be "can't say it well" or "says that it is bad".
    if word.text == "要" or probe.folded.word_at(probe.start).text == "不要":
        return _buyao(probe)
    if word.text == "知":
        return [_deletion(probe), Edit(probe.end + 1, probe.end + 1, "道")]  # 不知, 知道
    whole = probe.folded.word_at(probe.start)
    lead = probe.folded.text[whole.start : probe.start]
    if lead and lead not in listed("adverbs"):
        return None  # Inside a word that no rule knows: 心神不定.
    if len(whole.text) > 3 and whole.tag in ("i", "l") and word.end + probe.end < whole.end:
        return None  # A set phrase: 不劳而获.
    # A lone character may be a bound form (不妥) or the complement of an unlisted verb (扛不起).
    if len(word.text) == 1 and word.text not in listed("free"):
        is_joined = whole.end > probe.end
        if is_joined or word.text in listed("complements") or word.tag[0] not in "vapz":
            return None
    return [_deletion(probe)]


def _buyao(probe: Probe) -> list[Edit] | None:
    """不要走 is "don't", and loses both characters; 我不要咖啡 is "not want"."""
    following = probe.folded.word_after(probe.end + 1)
    subjects = [word.text for word in segment(probe.before) if word.tag == "r"]
    only_subject = len(subjects) == 1 and subjects[0] in listed("wanting")
    if only_subject and probe.before.removesuffix("并").endswith(subjects[0]):
        # 我劝他不要去 has two pronouns, and 妈妈叫我不要去 a verb before its one.
        if not any(word.tag == "v" for word in segment(probe.before)):
            return [_deletion(probe)]
    elif not following.text:
        return None
    return _command(probe, probe.end + 1)


def _command(probe: Probe, end: int) -> list[Edit] | None:
    """别走, 走. 别哭了 would turn into the statement 哭了, and 别这么快 has no verb to command."""
    rest = probe.folded.clause_after(end)
    verb = probe.folded.word_after(end)
    # The segmenter tags many a verb with its object as a noun: 关窗.
    is_verb = (
        verb.tag[0] in "vp"
        or verb.text in listed("actions")
        or (verb.tag[0] == "n" and verb.text[0] in listed("potential_verbs"))
    )
    if "了" in rest or "太" in rest or not is_verb:
        return None
    return [Edit(probe.start, end)]


def _mei(probe: Probe) -> list[Edit] | None:
    whole = probe.folded.word_at(probe.start)
    lead = probe.folded.text[whole.start : probe.start]
    if (lead and lead not in listed("adverbs")) or len(whole.text) > 3:
        return None  # 没精打采
    match sense_of_mei(probe):
        case "have":
            return [_deletion(probe, "有")]  # 没钱 and 没有钱, 有钱
        case "auxiliary":
            return _completed(probe)
    return None


def _completed(probe: Probe) -> list[Edit] | None:
    """没 stands in for 了, which has to come back: 我没吃饭, 我吃饭了."""
    words = probe.words_after
    if any(item in _PAST_TIME.sub("", probe.before) for item in listed("unfinished")):
        return None
    # 没去过, 去过; 没在看书, 在看书
    experienced = any(word.text.endswith("过") and word.text != "通过" for word in words[:2])
    # With no verb after it, 准备 is "prepare" and not "intend".
    is_state = words[0].text in listed("stative") and probe.after not in ("准备", "准备好")
    if experienced or is_state:
        return None if "了" in probe.after else [_deletion(probe)]
    event = probe.after.rstrip("吗吧啊呀")
    if len(event) > _LONGEST_EVENT or any(item in event for item in listed("complex")):
        return None
    if any(word.text in listed("degrees") for word in words):
        return None
    if re.search("一[滴丝毫粒句声步]", event):
        return None  # 没剩下一滴水 is "not a drop".
    # In 没来的人 the clause ends inside a noun phrase; 我的书 is only a possessive.
    if "的" in re.sub("[我你您他她它们]的(?=.)", "", event):
        return None
    # In 他没来让我生气 the sentence goes on after the event.
    verbs = [word for word in words[1:] if word.tag == "v" and word.start > words[0].end]
    if verbs and words[0].tag != "p":
        return None
    end = probe.end + len(event)
    # A quotation or a bracket may open in the middle of the clause.
    if probe.folded.text[end : end + 1] in tuple('“"「『（(：.'):
        return None
    return [_deletion(probe), Edit(end, end, "了")]


def _listed_word(probe: Probe) -> list[Edit] | None:
    text = probe.folded.text
    if text.startswith(tuple(listed("prefixed")), probe.start):
        return [_deletion(probe)._replace(end=probe.start + 1)]
    for word, replacement in table("replacements").items():
        start = probe.start - 1 if word.startswith("并") else probe.start
        if start >= 0 and text.startswith(word, start):
            fits = probe.folded.word_at(start + len(word) - 1).end == start + len(word)
            return [Edit(start, start + len(word), replacement)] if fits else None
    return None
