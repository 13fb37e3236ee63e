"""What would leave a Chinese sentence ungrammatical once its negation is gone."""

import re

from negprobe_perturbations.chinese import listed
from negprobe_perturbations.chinese.probes import Probe
from negprobe_perturbations.chinese.senses import is_potential

# 谁也不来, 什么也没说, 一个字都不认识, 连水也不喝. With 都, 什么都知道 is a good sentence.
_SCALE = re.compile(
    "(?:(?:[什甚]么|谁|哪|任何|怎么).{0,6}也|(?:连|一(?![直般定切向起样])).{1,10}[也都])$"
)
# 我不是老师，而是学生: the second half corrects the first.
_CORRECTION = re.compile(
    "[^。！？；]{0,40}?(?:而是|，[^，。！？]{0,2}(?<![但可于还就不])是|，而(?![且]))"
)


def find_obstacle(probe: Probe) -> str | None:
    """Give the reason to skip this cue, if there is one."""
    if _is_fixed(probe):
        return "fixed_expression"
    if _has_concord_item(probe):
        return "concord_item"
    text = probe.folded.text
    if probe.after.startswith("是"):
        if probe.before.endswith("而") or _CORRECTION.match(text, probe.end):
            return "contrast"
    elif "而是" in text[probe.end :].partition("。")[0]:
        return "contrast"
    return None


def _is_fixed(probe: Probe) -> bool:
    text, start = probe.folded.text, probe.start
    for phrase in listed("fixed_around"):
        # 只要不下雨 and 需要不同 have no 要不.
        is_own_word = probe.folded.word_before(start).text not in ("只要", "需要", "主要")
        if (
            is_own_word
            and phrase in text[max(0, start - len(phrase) + 1) : start + len(phrase) - 1]
        ):
            return True
    if is_potential(probe) or (
        probe.after[:1] == "得" and probe.before[-1:] in listed("before_de")
    ):
        return False
    if text.startswith("别有", start):
        return True  # 别有打算 may be "has other plans", which the detector may take for "don't".
    if text.startswith("不得", start) and probe.after[1:2] not in ("到", "罪"):
        return True  # 不得入内 is "must not".
    # 不同意 is 不 + 同意, not 不同 + 意.
    word = probe.words_after[0].text if probe.words_after else ""
    return any(
        text.startswith(phrase, start) and len(phrase) >= len(probe.negator) + len(word)
        for phrase in listed("fixed")
    )


def _has_concord_item(probe: Probe) -> bool:
    before, after = probe.before, probe.after
    # 再 may follow a modal: 不能再等.
    if (
        any(item in before for item in listed("concord_before"))
        or probe.folded.word_before(probe.start).text in listed("concord_next_to")
        or after.startswith(tuple(listed("concord_after")))
        or "再" in after[:4]
        or _SCALE.search(before)
    ):
        return True
    for word in probe.words_after:
        if word.text in listed("takes_question"):
            break
        if word.text.startswith(tuple(listed("indefinites"))):
            return True
    return "任何" in after
