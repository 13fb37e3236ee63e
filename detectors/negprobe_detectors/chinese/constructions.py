"""Patterns that only context can settle. The first rule to claim a character keeps it."""

import re

from negprobe_detectors.chinese.questions import QUESTIONS
from negprobe_detectors.chinese.rule import (
    END,
    HAN,
    IN_CLAUSE,
    IN_SENTENCE,
    START,
    affixal,
    clausal,
    idiom,
)
from negprobe_detectors.chinese.sentence import Sentence, listed

_NUMERAL = "[0-9０-９一二两三四五六七八九十百千万半]"
# What a conjunction like "no matter" needs after it: a question word or alternatives.
_OPEN_CHOICE = (
    "[谁哪啥怎几]|[什甚]么|多[^数]|[如任]何|何[时处地人种]|[是与能]否|还是|或|有没有|.不"
    "|好坏|大小|男女|晴雨|风雨"
)
_OF_THE_FUTURE = re.compile(
    f"^(?:[的是有在]|{_NUMERAL}|[几数])|[将要能]|(?<![开宴晚大聚])会(?![议见])"
)
_REGARDLESS = re.compile(f"{IN_CLAUSE}{IN_SENTENCE}{{1,40}}[都也总]")


def _starts_word(sentence: Sentence, match: re.Match[str]) -> bool:
    return sentence.word_at(match.start()).start == match.start()


def _precedes_verb(sentence: Sentence, match: re.Match[str]) -> bool:
    after = sentence.word_after(match.end())
    return after.tag[0] in "vp" or after.text in ("地", "将", "就", "又", "大", "笑")


def _is_not_however(sentence: Sentence, match: re.Match[str]) -> bool:
    """不过 is "merely" after 只, "couldn't be more" in 再好不过, and "but" opening a clause."""
    before = sentence.clause_before(match.start())
    if before:
        return not re.search("[再最].{1,3}$|只$", before)
    # 不过分。 and 不过分依赖 have the word 过分; 不过分数很低 has 分数.
    overlap = sentence.word_after(match.end() + 1).text
    return len(overlap) == 1 and sentence.word_after(match.end()).text != "过"


def _completes_verb(sentence: Sentence, match: re.Match[str]) -> bool:
    return sentence.word_before(match.start()).text in listed("context.outdo_or_sever")


def _means_less_than(sentence: Sentence, match: re.Match[str]) -> bool:
    """Say whether 不到 goes with the number after it, not with a verb before it as in 找不到."""
    before = sentence.word_before(match.start())
    if not before.text or before.text in listed("context.takes_amount"):
        return True
    short_verb = before.tag == "v" and len(before.text) == 1
    return not short_verb and before.text[-1] not in listed("context.potential_verbs")


def _has_no_main_clause(sentence: Sentence, match: re.Match[str]) -> bool:
    """The conjunction 不管 is answered by 都, 也 or 总; the verb "not care" isn't."""
    subject = sentence.word_before(match.start()).text
    return subject != "其他" and not _REGARDLESS.match(sentence.text, match.end() + 1)


def _offers_alternative(sentence: Sentence, match: re.Match[str]) -> bool:
    """如果不是你，就是他 and 这不是错，就是有点怪 do deny the first half."""
    before = sentence.clause_before(match.start())
    return not re.search("如果|要是|假如|若|既然|[并也都绝倒这那]$", before)


def _failed_to_come(sentence: Sentence, match: re.Match[str]) -> bool:
    """未来 is "did not come" after a past time or an excuse, or before what one comes for."""
    before, after = sentence.clause_before(match.start()), sentence.clause_after(match.end() + 1)
    if not before or before.endswith(tuple(listed("context.before_future"))):
        return False
    if _OF_THE_FUTURE.search(after):
        return False
    if after.removesuffix("了") in listed("context.attendance"):
        return True
    purpose = sentence.word_after(match.end() + 1)
    is_purpose = not after or purpose.tag == "v" or purpose.text in listed("context.attendance")
    return is_purpose and before.endswith(tuple(listed("context.before_absence")))


def _means_not_with(sentence: Sentence, match: re.Match[str]) -> bool:
    """同 is "with" between a subject and a companion; 情况不同 and 不同国家 have "different"."""
    before, after = sentence.word_before(match.start()), sentence.word_after(match.end() + 1)
    rest = sentence.clause_after(match.end() + 1)[len(after.text) :]
    # 他和我不同 compares.
    compares = re.search("[和与跟]", sentence.clause_before(match.start()))
    if compares or not rest or rest.startswith("的") or before.text in ("这", "那"):
        return False
    has_subject = before.tag in ("r", "nr") or before.text in listed("context.before_negator")
    if after.text in listed("context.persons"):
        return has_subject or not before.text or _has_joint_action(rest)
    return has_subject and _has_joint_action(rest)


def _has_joint_action(text: str) -> bool:
    return text.startswith(tuple(listed("context.joint_actions")))


def _cuts_supply(sentence: Sentence, match: re.Match[str]) -> bool:
    return sentence.word_after(match.end() + 1).text in listed("context.supplies")


def _passes_place(sentence: Sentence, match: re.Match[str]) -> bool:
    """过 is "pass" between a subject and a place that ends the clause."""
    before, place = sentence.clause_before(match.start()), sentence.word_after(match.end() + 1)
    rest = sentence.clause_after(match.end() + 1)[len(place.text) :]
    is_place = place.tag == "ns" or place.text in listed("context.crossings")
    has_subject = bool(before) and not before.endswith(("只", "但", "也"))
    return has_subject and is_place and rest in ("", "站", "了", "吗")


# Real negation that happens to spell a look-alike.
_HIDDEN = (
    # 他从未来过 (never came), 尚未来到, 未来得及; but 从未来的角度 (from the future's angle).
    clausal("未(?=来)(?:(?<=[尚并仍均还]未)(?!来的)|(?<=[从都也]未)(?=来[过到])|(?=来得及))"),
    # 他今天未来上班, 该生未来校 (did not come); but 未来上班族会更多, 他未来上班的地方.
    clausal("未(?=来)", _failed_to_come),
    # 我不同你争论 (won't argue with you); but 不同他人的看法.
    clausal("不(?=同)", _means_not_with),
    # 手机不断网 (doesn't lose its connection); but 不断网罗人才 (keeps recruiting).
    clausal("不(?=断)", _cuts_supply),
    # 这趟车不过北京 (doesn't pass); but 不过北京很冷.
    clausal("不(?=过)", _passes_place),
    # 我不少你一分钱 (won't give you a penny less); but 不少他的朋友.
    clausal(f"不(?=少[我你您他她]们?{_NUMERAL})"),
    # 案件尚无线索 (no clue), not 无线 (wireless).
    clausal("无(?=线索|机[会可])"),
    # 不过分 (not excessive), 数不过来 (too many to count), 不过生日 (not celebrate).
    clausal(
        "不(?=过(?:分(?![析别手配钟享])|问(?!题)|瘾|期|时(?![间代])|关(?![于键系])|夜(?![里晚间])"
        f"|敏|于|圣诞|生日|春节|新年|马路|[来去年节]?[的了]?{END}))",
        _is_not_however,
    ),
    # 不错过 (not miss), 不少于 (no fewer than), 不同意 (not agree); but 不同意见 (other views).
    clausal(
        "不(?=错[过失怪]|少于|停[下止车靠留歇滞]|断[电水开绝裂定]|如意|单行|时[髦尚兴]|禁[止风烟酒]"
        "|同[意情](?![见义思况形境感绪]))"
    ),
    # 并不少 (not few at all), 永不停 (never stop).
    clausal("不(?:(?<=并不)(?=[少久错])|(?<=[永从]不)(?=停))"),
    # 没收到 (not received), not 没收 (confiscate); 没准时 (not on time), not 没准 (maybe).
    clausal("没(?=收[到过拾回下]|准时(?!间))"),
    # 非常规 (unconventional), 非常任 (non-permanent), not 非常 (very).
    affixal("非(?=常(?:规(?![范律矩整则])|任(?![性意])|驻|设))", _starts_word),
    # 我跑不过他 (can't outrun), 剪不断 (can't be cut).
    clausal("不(?=[过断])", _completes_verb),
    # 一动不动 (not moving), not 动不动 (at every turn).
    clausal("不(?<=一动不)(?=动)"),
    # 记不得了 (can't remember), not 不得了 (terribly).
    clausal("不(?<=[记认舍顾怨由]不)(?=得了)"),
    # 这个别动 (don't touch this), not 个别 (individual); 有话别憋着, not 话别 (say farewell).
    clausal("别(?<=[这那]个别|[种的]话别)", _precedes_verb),
    clausal("别(?<=有话别)(?![人的])"),
    # 实非得已 (not by choice), not 非得 (have to).
    clausal("非(?=得已)"),
)

_AFFIRMATIVE_PAIRS = (
    # 非去不可 (must go), 非他莫属 (must be him); but 非会员不可入内 (no entry for non-members).
    idiom(
        f"(?P<cue>非)(?<![并除南绝而无]非)(?![常洲法]){IN_CLAUSE}{{1,20}}?"
        f"(?P<cue2>不可|不行|莫属)(?=[了的吗呢啊吧]|{END})"
    ),
    # 他非要去 (insists on going).
    idiom("非[要得]", _starts_word),
    # 无时无刻不在想 (think all the time).
    idiom(f"(?P<cue>无时无刻){IN_CLAUSE}{{0,4}}?(?P<cue2>不)"),
    # 不是你就是我 (either you or me).
    idiom(f"(?P<cue>不是)(?![不没]){IN_CLAUSE}{{1,15}}，?[就便]是(?!说|因为)", _offers_alternative),
)

# Conjunctions that are also a negated verb.
_CONJUNCTIONS = (
    # 他不管我, 我不管你是谁 (I don't care who you are).
    clausal("不(?<=[我你他她们才也都就可并]不)(?=管)", _has_no_main_clause),
    # 不管你去哪儿 (wherever you go), 不管天气，我都去 (whatever the weather).
    idiom(
        f"不管(?![用了]|{END})(?:(?={IN_CLAUSE}{{0,30}}?(?:{_OPEN_CHOICE}))|(?<!{IN_CLAUSE}不管))"
    ),
    # 不如回家吧, 与其等不如走 (had better); but 我不如他 (not as good as).
    idiom(f"不如(?:(?<!{IN_CLAUSE}不如)|(?<=[倒那]不如)|(?=说|{IN_CLAUSE}{{2,20}}吧))"),
    idiom("不如(?<=[还们]不如)", _precedes_verb),
    idiom(f"与其{IN_SENTENCE}{{1,40}}?(?P<cue>不如)"),
    # 快走，要不就晚了 (otherwise); but 要不是你 (if not for you), 只要不下雨.
    idiom(f"{START}要不(?![是得了起到回])"),
)

_AMOUNT_AND_MANNER = (
    # 不到十分钟 (under ten minutes); but 找不到一个人, 还不到三点 (not yet three).
    idiom(f"不[到足](?<!还不.)(?={_NUMERAL})", _means_less_than),
    # 三到五天不等 (from three to five days); but 时间不等人.
    idiom(f"[到至~-]{IN_CLAUSE}{{0,3}}{_NUMERAL}{IN_CLAUSE}{{0,4}}(?P<cue>不等)(?=的|{END})"),
    # 不停地哭, 哭个不停, 不停抱怨 (keep on); but 这趟车不停.
    idiom("不(?:(?<=个不)[停休]|住(?=地)|停(?=[地的]))"),
    idiom("不停", _precedes_verb),
    # 我忍不住笑了 says that I laughed; but 我忍不住了 (can't bear it).
    idiom("[忍禁]不住", _precedes_verb),
    # 我不小心打破了杯子 (accidentally); but 你太不小心了.
    idiom("不(?<![太很果再]不)(?:小心|慎(?!重))", _precedes_verb),
    # 不幸的是，他输了 and 他不幸去世 comment, like "unfortunately"; but 他很不幸, 不幸福.
    idiom(f"{START}[但很更]?(?P<cue>不幸)(?=的是)"),
    idiom("不幸(?=去世|逝世|身亡|遇难|丧生|罹难|离世|牺牲|夭折)"),
    # 疲惫不堪, 累得不行 (utterly tired); but 不堪重负 (can't bear the load).
    idiom(f"不(?:(?<={HAN}不)堪|(?<=得不)(?<![觉晓记]得不)行)(?=[的地了呢]|{END})"),
)

_OTHER_SENSES = (
    # 钥匙不见了 (vanished); but 看不见了 (can't see any more), 好久不见了.
    idiom("不见(?<![看听望瞧找也再就久年天]不见)(?=了)"),
    # 别无选择 (no other choice) has one negation; 别无视他 (don't ignore him) has two.
    idiom("别(?=无(?:选择|办法|出路|所[求有]|其他|[他它二长良]))"),
    # 自己的不足, 不足之处 (shortcomings); but 睡眠不足 (not enough sleep).
    idiom(f"不足(?:(?<=的不足){END}|(?=之处))"),
    # 她别着一枚胸针 (wears pinned); but 别着急, 别着凉, where 着 starts the verb.
    idiom(f"别(?=着(?![急凉火慌迷忙想眼陆地了重色魔恼]|手(?![枪机帕电])){HAN})"),
    # 别有深意, 别有一种风味 (has another); but 别有压力 (don't feel pressed).
    idiom(f"别(?=有(?:一[种番股]|{'|'.join(sorted(listed('context.hidden_qualities')))}))"),
    # 乳香和没药, 没药精油 (myrrh); but 家里没药了.
    idiom("没药(?:(?<=[和与及、]没药)(?![了可吃治])|(?=树|酊|精油|[、和与]乳香))"),
    # 太阳没入海中, 水没过了膝盖 (sink, submerge); but 他没入党, 他没过考试.
    idiom("没(?=入(?:[海水云山夜黑人草][中里面底层后色暗群丛])|过了?(?:膝|脚踝|头顶|腰|胸))"),
    # 把花别在胸前 (pin).
    idiom(f"[把将]{IN_CLAUSE}{{1,10}}?(?<!你)(?P<cue>别)(?=[在到上])"),
)

RULES = (
    *_HIDDEN,
    *QUESTIONS,
    *_AFFIRMATIVE_PAIRS,
    *_CONJUNCTIONS,
    *_AMOUNT_AND_MANNER,
    *_OTHER_SENSES,
)
