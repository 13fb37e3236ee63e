"""Sentences are model-written. Cues are marked in place as [text:initial of the kind]."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opencc import OpenCC

from negprobe.protocols import Detector
from negprobe_detectors.chinese import ChineseDetector

detect = ChineseDetector().detect

CASES = {
    "plain negators": """
        我[不:c]喝咖啡。 他昨天[没:c]上班。 冰箱里[没有:c]牛奶。 [别:c]关灯。 千万[别:c]迟到。
        调查尚[未:c]结束。 请[勿:c]拍照。 此事[毋:c]需再议。 你[甭:c]操心。 切[莫:c]轻信。
        [莫:c]要着急。 事实并[非:c]这样。 我们[无:c]法回答。 这[非:c]我本意。 [别:c]离开我。
        这个[别:c]动。 [别:c]有压力。 我们[别:i][无:c]选择。 闲人[莫:c]入。 [莫:c]生气。
    """,
    "prefixes": """
        这样[不:a]公平。 那是[非:a]法的。 这张票[无:a]效。 他至今[未:a]婚。 这是[非:a]常规手段。
        她在[非:a]营利机构上班。
    """,
    "set phrases": """
        他[一言不发:l]。 我对此[一无所知:l]。 你[答非所问:l]。 游客[络绎不绝:i]。 猫一动[不:c]动。
    """,
    "potential complements": """
        我听[不:c]懂。 我找[不:c]到一支笔。 我跑[不:c]过他。 这根绳子剪[不:c]断。 我记[不:c]得了。
        星星多得数[不:c]过来。 我看[不:c]见了。 我忍[不:c]住了。
    """,
    "words that only contain a negator": """
        今天[非常:i]冷。 她住在[南非:i]。 [除非:i]下雨，我都去。 这里[特别:i]安静。
        [别人:i]都走了。 两者有[区别:i]。 这里有[无线:i]网络。 洪水[淹没:i]了村庄。
        这本书[不错:i]。 物价[不断:i]上涨。 一切[不断:i]变化。 饭[差不多:i]好了。
        [对不起:i]，我来晚了。 [未来:i]会更好。 从[未来:i]的角度看。 海关[没收:i]了货物。
        大家有[不同:i]意见。 他[是否:i]同意？ 他[毫无疑问:i]会赢。 她把花[别:i]在胸前。
        钥匙[不见:i]了。 她胸前[别:i]着徽章。 太阳[没:i]入海中。 水[没:i]过了膝盖。
        他[迫不及待:i]地走了。 [莫言:i]获奖了。 吉列尔[莫:i]说他会来。
    """,
    "names": """
        [莫斯科:i]很冷。 [莫:i]迪发表了讲话。 [别:i]列佐夫斯基住在伦敦。 他去了[不丹:i]。
        船开往[那不勒斯:i]。 对[非:i]投资增加了。 [无锡:i]在江苏。
        [南非:i]常驻代表到了。 越南[非常:i]热。 请写明型[别:i]。 同学们[别:c]同时回答。
    """,
    "negation that spells a look-alike": """
        这个要求[不:c]过分。 我[不:c]错过任何机会。 他[不:c]管我。 春天尚[未:c]来到。
        他从[未:c]来过。 他从[不:c]过问。 我[不:c]同意。 我[没:c]收到信。 人数[不:c]少于十人。
        我们[不:c]过圣诞节。 [不:c]过分。 [不过:i]分数很低。 [不:c]错过。 时间[不:c]等人。
        问题并[不:c]少。 好久[不:c]见了。 有话[别:c]憋着。 此举实[非:c]得已。 路上[别:c]着急。
        他[没:c]入党。 他[没:c]过考试。
    """,
    "look-alikes that are two words": """
        他今天[未:c]来上班。 他[未:c]来上班。 他因病[未:c]来参加会议。 [未来:i]上班族会更多。
        他[未来:i]上班的地方很远。 今天[未来:i]科技展开幕。 我[不:c]同老师争论。
        她从来[不:c]同陌生人说话。 这[不同:i]他人的看法。 情况[不同:i]他们的做法也[不同:i]。
        视频[不:c]断线。 公司[不断:i]网罗人才。 软件[不断:i]更新。 我们[不:c]过河。
        [不过:i]北京很冷。 他[不过:i]十岁。 我[不:c]少你一分钱。 案件尚[无:c]线索。
    """,
    "other readings of 别 and 没": """
        他的笑容[别:i]有深意。 这里[别:i]有一种风味。 你[别:c]有顾虑。 他[别:i]着手枪。
        [别:c]着凉。 [没药:i]精油很香。 家里[没:c]药了。
    """,
    "conjunctions": """
        [无论:i]多忙，他都来。 她[不仅:i]会唱，还会跳。 这并[不仅仅:i]是钱。 我想去，[不过:i]太远。
        那再好[不过:i]了。 [不管:i]你去哪儿，我都跟着。 我[不管:i]多累都跑步。 我[不:c]管你是谁。
        快走，[要不:i]就晚了。 要[不:c]是你，我就输了。 [不如:i]回家吧。 我[不:c]如他。
        与其等车[不如:i]走路。 他[不是:i]在家就是在学校。 如果[不:c]是你，就是他。
        他[不但:i]是老师，还是作家。
    """,
    "A-not-A questions": """
        你[是不是:i]累了？ 你[有没有:i]零钱？ 你[喜不喜:i]欢猫？ 你[喜欢不喜欢:i]猫？
        他[去没去:i]？ 还[有没有:i]票？ 我[不:c]知道他[会不会:i]来。 但[是不是:i]真的？
        你去还是[不:i]去？ 我想去，还是[不:c]去了。
    """,
    "chance repetition": """
        机会[不:c]会再来。 他现在[不:c]在家。 很像，但是[不:c]是真的。 他[没:c]他哥哥高。
        这绝对[不:c]对。
    """,
    "final negators, tags and answers": """
        你吃了[没有:i]？ 他问我去过[没有:i]。 你看见他[没有:i]？ 你去[不:i]？ 你为什么[没有:c]？
        你一个也[没有:c]？ 今天真热，[不是:i]吗？ 你[不:c]是很忙吗？ 难道他疯了[不成:i]？
        [不:i]，我喜欢。 [没有:c]。 你说得[没错:i]。 我[没:c]错。 [不客气:i]。 他对我很[不:c]客气。
    """,
    "double negation": """
        我[不得不:i]走。 我[非:i]去[不可:i]。 他[非要:i]买。 大家[无不:i]赞成。
        我[不:c]是[不:c]想去。 [非:a]会员[不:c]可入内。 她[无时无刻:i][不:i]在想家。
        我[不:c]是[不:c]想买，就是太贵了。
    """,
    "amount and manner": """
        他花了[不到:i]十分钟。 现在还[不:c]到三点。 需要三到五天[不等:i]。 孩子哭个[不停:i]。
        这趟车[不:c]停。 我[不小心:i]打破了杯子。 你太[不:c]小心了。 我[忍不住:i]笑了。
        我累得[不行:i]。 我觉得[不:c]行。
        他知道自己的[不足:i]。 我睡眠[不:a]足。 她收入[不到:i]一千元。
        他[不慎:i]摔倒了。 [不幸:i]的是，他输了。 三人[不幸:i]遇难。 他很[不:a]幸。
    """,
}
MARKED = [case for text in CASES.values() for case in text.split()]


def unmark(marked):
    return re.sub(r"\[|:.\]", "", marked)


def mark(text):
    for cue in reversed(detect(text).cues):
        text = f"{text[: cue.start]}[{cue.text}:{cue.kind[0]}]{text[cue.end :]}"
    return text


def test_it_is_a_detector():
    assert isinstance(ChineseDetector(), Detector)


@pytest.mark.parametrize("marked", MARKED)
def test_cues_have_their_place_and_kind(marked):
    assert mark(unmark(marked)) == marked
    assert detect(unmark(marked)).negated == bool(re.search(r":[cal]\]", marked))


@pytest.mark.parametrize("standard", ["s2t", "s2tw", "s2hk"])
def test_traditional_script_gives_the_same_cues(standard):
    convert = OpenCC(standard).convert
    for text in map(unmark, MARKED):
        expected = [(cue.start, cue.end, cue.kind) for cue in detect(text).cues]
        assert [(c.start, c.end, c.kind) for c in detect(convert(text)).cues] == expected, text


def test_spans_point_into_the_text_as_given():
    assert mark("他 沒 有 錢，別 問 了，我 們 無 法 幫 忙") == (
        "他 [沒 有:c] 錢，[別:c] 問 了，我 們 [無:c] 法 幫 忙"
    )


@pytest.mark.parametrize("space", [" ", "\u3000"])
def test_spacing_changes_nothing(space):
    for marked in MARKED:
        assert mark(space.join(unmark(marked))).replace(space, "") == marked


def test_ascii_punctuation_ends_a_clause_too():
    assert mark("你看见他没有?") == "你看见他[没有:i]?"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("我不得不走。", 0),
        ("他没来，我也不想去。", 2),
        ("我不是不想去。", 2),
        ("他既不抽烟也不喝酒。", 1),
        ("她过得无忧无虑。", 1),
    ],
)
def test_count_is_of_negations_not_negators(text, count):
    assert detect(text).count == count


PIECES = st.one_of(
    st.sampled_from([*"不没沒无無非别別未莫否有是了过管既也，？。 \n\x00\ud800", "不得不", "乾"]),
    st.characters(),
)


@settings(max_examples=300, deadline=None)
@given(st.lists(PIECES, max_size=25).map("".join))
def test_cues_slice_back_in_order_on_any_text(text):
    detection = detect(text)
    position = 0
    for cue in detection.cues:
        assert position <= cue.start < cue.end
        assert text[cue.start : cue.end] == cue.text
        position = cue.end
    assert 0 <= detection.count <= sum(cue.kind != "idiom" for cue in detection.cues)
