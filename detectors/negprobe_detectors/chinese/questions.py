"""Negators that ask or answer, and so deny nothing."""

import re

from negprobe_detectors.chinese.rule import END, HAN, IN_CLAUSE, START, idiom
from negprobe_detectors.chinese.sentence import Sentence, listed, segment

_CHALLENGES = frozenset(["为什么", "怎么", "为何", "难道", "而", "但"])


def _asks_a_not_a(sentence: Sentence, match: re.Match[str]) -> bool:
    repeated = match["a"]
    # 他没他哥哥高 and 考试时没时间 repeat a character by chance.
    if "没" in match[0] and segment(repeated)[0].tag[0] not in "vap":
        return False
    # 一动不动 is "not moving at all".
    if sentence.word_before(match.start()).text == "一":
        return False
    # In 机会不会再来 and 他现在不在家 the first A ends another word.
    before = sentence.word_before(match.end("a")).text
    if len(before) <= len(repeated) or before[: -len(repeated)] in listed("context.before_verb"):
        return True
    # 但是不是真的？ is 但 + 是不是, and 但是不是真的。 is 但是 + 不是.
    stop = match.end() + len(sentence.clause_after(match.end()))
    asks = sentence.text.startswith("？", stop) and sentence.text[stop - 1] not in "吗吧"
    return asks and repeated in ("是", "有")


def _ends_question(sentence: Sentence, match: re.Match[str]) -> bool:
    """你看见他没有？ asks. 为什么没有？ and 你一个也没有？ deny."""
    clause = segment(sentence.clause_before(match.start()))
    return (
        any(word.tag[0] in "va" for word in clause)
        and clause[-1].text not in listed("context.before_negator")
        and _CHALLENGES.isdisjoint(word.text for word in clause)
    )


QUESTIONS = (
    # 是不是, 有没有, 喜不喜欢, 喜欢不喜欢, 去没去; but 不对不对 says no twice.
    idiom(
        f"(?<![不没])(?P<a>(?![不没的我你他她它]){HAN}{{1,2}})[不没](?P=a)",
        _asks_a_not_a,
    ),
    # 你去还是不去？ offers the same choice as 你去不去？
    idiom(f"(?P<a>(?![不没]){HAN}{{1,2}})，?还是(?P<cue>[不没])(?P=a)[啊呀呢]?？"),
    # 你吃了没有？ 他问我去过没有。
    idiom(f"(?P<cue>没(?<=[了过]没)(?<!不过没|除了没)有?)[啊呀呢]?{END}"),
    # 你看见他没有？ 你去不？
    idiom("(?P<cue>没有?|不)[啊呀]?(?=？)", _ends_question),
    # 天气真好，不是吗？
    idiom(f"，(?:难道)?(?P<cue>不[是对]?)[吗么嘛]{END}"),
    # 难道他疯了不成？
    idiom(f"(?:难道|莫非){IN_CLAUSE}{{1,30}}(?P<cue>不成){END}"),
    # 不，我喜欢。 answers the sentence before, as "No," does. 没有。 alone is "I haven't".
    idiom(f"{START}(?:不+{END}|不是(?=的?，)|没有(?=，))"),
    # 没错, 你说得没错 (that's right); but 我没错 (I'm not wrong).
    idiom(f'没错(?<![^得的点这那，。！？；：“"「]没错)(?=[儿啊呀]?{END})'),
    # 不客气 (you're welcome), 可不是 (indeed); but 他对我很不客气.
    idiom(f"{START}(?:不用?客气|不用?谢|不敢当|可不是?)(?=[了啊吗嘛]?{END})"),
)
