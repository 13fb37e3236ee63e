"""What would leave a Chinese sentence ungrammatical once its negation is gone."""

import re

from negprobe_perturbations.chinese import listed
from negprobe_perturbations.chinese.probes import Probe
from negprobe_perturbations.chinese.senses import is_potential

# 谁也不来, 什么也没说, 一个字都不认识, 连水也不喝. With 都, 什么都知道 is a good sentence.
# 再问也没用 is of the same make.
_SCALE = re.compile(
    "(?:(?:[什甚]么|啥|谁|哪|任何|怎么).{0,6}也|再.{1,8}也"
    "|(?:连|一(?![直般定切向起样])).{1,10}[也都])$"
)
# 不抽烟也不喝酒: with either negation gone, 也 joins unlike things.
_PAIRED = re.compile("[不没](?:(?![不没]).)+也[不没]")
# 他去钓鱼而没去打球, 宁愿饿着也不吃, 重要的是参与，不是获胜: what comes first is the alternative.
_ALTERNATIVE = re.compile("(?:(?<![然因从反])而|宁[愿可肯][^。]*也)$")
_ASSERTED = re.compile("(?<![不但可于还])是[^，。！？]+，$")
# 我不是老师，而是学生: the second half corrects the first.
_CORRECTION = re.compile(
    "[^。！？；]{0,40}?(?:而是|，[^，。！？]{0,2}(?<![但可于还就不])是|，而(?![且]))"
)
_REACH = 40


def find_obstacle(probe: Probe) -> str | None:
    """Give the reason to skip this cue, if there is one."""
    if _is_fixed(probe):
        return "fixed_expression"
    if _has_concord_item(probe):
        return "concord_item"
    text = probe.folded.text
    left, right = text[max(0, probe.start - _REACH) : probe.start], text[probe.end :]
    # In 因为下雨而没去, 而 brings in a result.
    if _ALTERNATIVE.search(left) and not re.search("因|由于", probe.before):
        return "contrast"
    if probe.after.startswith("是") and (_ASSERTED.search(left) or _CORRECTION.match(right)):
        return "contrast"
    return "contrast" if re.search("而是|反而|，相反", right.partition("。")[0]) else None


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
    if probe.after in ("是吗", "会吧"):
        return True  # 他很忙不是吗 ends in a tag.
    if text.startswith(tuple(listed("modals")), start):
        return not probe.after.startswith(tuple(listed("no_modals")))
    # 不同意 is 不 + 同意, not 不同 + 意.
    word = probe.words_after[0].text if probe.words_after else ""
    return any(
        text.startswith(phrase, start) and len(phrase) >= len(probe.negator) + len(word)
        for phrase in listed("fixed")
    )


def _has_concord_item(probe: Probe) -> bool:
    before, after = probe.before, probe.after
    # The item stands before the verb of a potential complement: 什么也看不见.
    scale = before[: probe.folded.word_before(probe.start).start] if is_potential(probe) else before
    pairs = _PAIRED.finditer(f"{before}{probe.negator}{after}")
    # 再 may follow a modal: 不能再等.
    if (
        any(item in before for item in listed("concord_before"))
        or probe.folded.word_before(probe.start).text in listed("concord_next_to")
        or after.startswith(tuple(listed("concord_after")))
        or "再" in after[:4]
        or (probe.negator == "不" and re.match("大(?![的了吗吧啊呀于]|$)", after))  # 不大擅长
        or _SCALE.search(scale)
        or any(len(before) in (pair.start(), pair.end() - 1) for pair in pairs)
    ):
        return True
    for word in probe.words_after:
        if word.text in listed("takes_question"):
            break
        if word.text.startswith(tuple(listed("indefinites"))):
            return True
    return "任何" in after
