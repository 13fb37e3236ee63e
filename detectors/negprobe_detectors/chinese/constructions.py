"""Patterns that only context can settle. The first rule to claim a character keeps it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from negprobe.protocols import CueKind

from .lexicon import words
from .sentence import PAUSES, Mark, Sentence, segment

Check = Callable[[Sentence, re.Match[str]], bool]

START = f"(?<![^{PAUSES}])"
END = f"(?![^{PAUSES}])"
IN_CLAUSE = f"[^{PAUSES}]"
IN_SENTENCE = "[^。！？；]"
HAN = "[一-鿿]"
NUMBER = "[0-9０-９一二两三四五六七八九十百千万半]"
OPEN_CHOICE = (
    "[谁哪啥怎几]|什么|多[^数]|[如任]何|何[时处地人种]|[是与能]否|还是|或|有没有|[^不]不"
    "|好坏|大小|男女|晴雨|风雨"
)


@dataclass(frozen=True)
class Rule:
    kind: CueKind
    pattern: re.Pattern[str]
    """Its groups named `cue…` are the cues; without any, the whole match is."""
    check: Check | None

    def apply(self, sentence: Sentence) -> Iterator[Mark]:
        position = 0
        while match := self.pattern.search(sentence.text, position):
            if self.check and not self.check(sentence, match):
                position = match.start() + 1
                continue
            groups = [name for name in self.pattern.groupindex if name.startswith("cue")]
            for start, end in map(match.span, groups) if groups else [match.span()]:
                yield Mark(start, end, self.kind)
            position = match.end()


def idiom(pattern: str, check: Check | None = None) -> Rule:
    return Rule("idiom", re.compile(pattern), check)


def clausal(pattern: str, check: Check | None = None) -> Rule:
    return Rule("clausal", re.compile(pattern), check)


def _whole_words(sentence: Sentence, match: re.Match[str]) -> bool:
    return sentence.respects_words(*match.span())


def _starts_word(sentence: Sentence, match: re.Match[str]) -> bool:
    return sentence.word_at(match.start()).start == match.start()


def _asks_a_not_a(sentence: Sentence, match: re.Match[str]) -> bool:
    """你会不会来 asks. In 机会不会再来 and 他现在不在家 the first A ends another word."""
    repeated = match["a"]
    before = sentence.word_before(match.end("a")).text
    if len(before) <= len(repeated) or before[: -len(repeated)] in words("context", "before_verb"):
        return True
    # 但是不是真的？ is 但 + 是不是, and 但是不是真的。 is 但是 + 不是.
    rest = match.end() + len(sentence.clause_after(match.end()))
    asks = sentence.text[rest : rest + 1] == "？" and sentence.text[rest - 1] not in "吗吧"
    return asks and repeated in ("是", "有")


def _ends_question(sentence: Sentence, match: re.Match[str]) -> bool:
    """你看见他没有？ asks. 为什么没有？ and 你一个也没有？ deny."""
    clause = segment(sentence.clause_before(match.start()))
    return (
        any(word.tag[0] in "va" for word in clause)
        and clause[-1].text not in words("context", "before_negator")
        and not any(word.text in ("为什么", "怎么", "为何", "而", "但", "难道") for word in clause)
    )


def _follows_verb(sentence: Sentence, match: re.Match[str]) -> bool:
    """Whether 不 is the infix of a potential complement: 找不到, 打不过, 剪不断."""
    before = sentence.word_before(match.start())
    if before.text in words("context", "takes_amount") or not before.text:
        return False
    return before.tag == "v" or before.text[-1] in words("context", "potential_verbs")


def _means_less_than(sentence: Sentence, match: re.Match[str]) -> bool:
    return not _follows_verb(sentence, match)


def _precedes_verb(sentence: Sentence, match: re.Match[str]) -> bool:
    after = sentence.word_after(match.end())
    return after.tag[0] in "vp" or after.text in ("地", "将", "就", "又")


def _after_subject_or_adverb(sentence: Sentence, match: re.Match[str]) -> bool:
    before = sentence.word_before(match.start()).text
    return before in words("context", "before_negator")


def _not_conditional(sentence: Sentence, match: re.Match[str]) -> bool:
    return not re.search(
        "如果|要是|假如|若|既然|[并也都绝这那]$", sentence.clause_before(match.start())
    )


RULES = (
    # Real negation that spells a look-alike.
    # 他从未来过 (never came), 尚未来到, 未来得及; but 从未来的角度 (from the future's angle).
    clausal("(?<=[尚并还仍均都也])未(?=来(?!的))|(?<=从)未(?=来[过到])|未(?=来得及)"),
    # 不过分 (not excessive), 不错过 (not miss), 不少于 (no fewer than), 没收到 (not received).
    clausal(
        f"不(?=过(?:分(?![析别手配钟享])|问(?!题)|瘾|期|时(?![间代])|关(?![于键系])|夜(?![里晚间])|敏|[来去]?{END}))",
        lambda s, m: not re.search("[再最].{1,3}$|只$|^$", s.clause_before(m.start())),
    ),
    clausal("不(?=错[过失怪]|少于|停[下止车靠留]|断[电水开绝裂]|同[意情](?![见义思况形境感绪]))"),
    clausal("没(?=收[到过拾回下])"),
    # 我们不过圣诞节 (don't celebrate).
    clausal(f"(?<={IN_CLAUSE})不(?=过(?:圣诞|生日|春节|新年|[年节]|马路))"),
    # 我跑不过他 (can't outrun), 剪不断 (can't be cut).
    clausal("(?<=[打跑比斗逃躲瞒骗敌熬抵拗赢胜争绕通信])不(?=过)|(?<=[剪割切砍斩扯折])不(?=断)"),
    # Questions.
    # 是不是, 有没有, 喜不喜欢, 喜欢不喜欢, 去没去.
    idiom(f"(?<![不没])(?P<a>(?![不没的]){HAN}{{1,2}})[不没](?P=a)", _asks_a_not_a),
    # 你吃了没有？ 他问我去过没有。
    idiom(f"(?<=[了过])(?<!不过)(?<!除了)(?P<cue>没有?)[啊呀呢]?{END}"),
    # 你看见他没有？ 你去不？
    idiom("(?P<cue>没有?|不)[啊呀]?(?=？)", _ends_question),
    # Tags: 天气真好，不是吗？ 难道他疯了不成？
    idiom(f"(?<=，)(?:难道)?(?P<cue>不[是对]?)[吗么嘛]{END}"),
    idiom(f"(?:难道|莫非){IN_CLAUSE}{{1,30}}(?P<cue>不成){END}"),
    # Answers and formulas that stand alone: 不，我喜欢。 没错。 不客气。
    idiom(f"{START}不+(?=，)"),
    idiom(f"(?:{START}|(?<=[得的点这那]))没错(?=[儿啊呀]?{END})"),
    idiom(f"{START}(?:不客气|[不别]用?客气|不用谢|不谢|不敢当|可不是?)(?=[了啊吗嘛]?{END})"),
    # Two negators that make one affirmative.
    # 非去不可 (must go), 非他莫属 (must be him).
    idiom(
        f"(?<![并除南是绝而无])(?P<cue>非)(?![常洲法]){IN_CLAUSE}{{1,20}}?(?P<cue2>不可(?![能以])|不行|莫属)"
    ),
    # 无时无刻不在想 (think all the time).
    idiom(f"(?P<cue>无时无刻){IN_CLAUSE}{{0,4}}?(?P<cue2>不)"),
    # 他非要去 (insists on going).
    idiom("非[要得]", _starts_word),
    # 不是你就是我 (either you or me).
    idiom(f"(?P<cue>不是){IN_CLAUSE}{{1,15}}，?[就便]是(?!说|因为)", _not_conditional),
    # Conjunctions that are also a negated verb.
    # 不管你去哪儿 (wherever), 不管天气，我都去; but 他不管我, 我不管你是谁 (I don't care).
    clausal(
        "(?<=[我你他她们才也都就可并])不(?=管)",
        lambda s, m: not re.match(f"{IN_SENTENCE}{{2,40}}[都也总]", s.text[m.end() : m.end() + 42]),
    ),
    idiom(
        f"不管(?![用])(?={IN_CLAUSE}{{0,30}}?(?:{OPEN_CHOICE})|{IN_SENTENCE}{{1,40}}[都也总还仍])|{START}不管(?=[^用了{PAUSES}])"
    ),
    # 不如回家吧, 与其等不如走 (had better); but 我不如他 (not as good as).
    idiom(f"(?:{START}|(?<=[倒那]))不如|不如(?=说|{IN_CLAUSE}{{1,20}}吧)"),
    idiom(f"与其{IN_SENTENCE}{{1,40}}?(?P<cue>不如)"),
    # 快走，要不就晚了 (otherwise); but 要不是你 (if not for you), 只要不下雨.
    idiom(f"{START}要不(?![是得了起到回])"),
    # Amounts and manners.
    # 不到十分钟 (under ten minutes); but 找不到一个人, 还不到三点 (not yet three).
    idiom(f"(?<!还)不[到足](?={NUMBER})", _means_less_than),
    # 不停地哭, 哭个不停 (keep crying); but 这趟车不停.
    idiom("(?<=个)不[停休]|不[停住](?=地)|不停(?=的)"),
    idiom("不停", _precedes_verb),
    # 我不小心打破了杯子 (accidentally); but 你太不小心了.
    idiom("(?<![太很果再])不小心", _precedes_verb),
    # 疲惫不堪 (utterly tired); but 不堪重负 (can't bear the load).
    idiom(f"(?<={HAN})不堪(?=[的地了]|{END})"),
    # 把花别在胸前 (pin).
    idiom(f"[把将]{IN_CLAUSE}{{1,10}}?(?<!你)(?P<cue>别)(?=[在到上])"),
)
