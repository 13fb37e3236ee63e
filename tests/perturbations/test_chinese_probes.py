"""Chinese `remove` and `shuffle`, with the real segmenter. The sentences are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe.protocols import Skip, Variant
from negprobe.reading.text import normalise
from negprobe.runs.design import make_design
from negprobe_detectors.chinese import ChineseDetector
from negprobe_perturbations.remove import Remove
from negprobe_perturbations.shuffle import Shuffle


def outcomes(perturbation, sentence, cues="contractions"):
    return list(
        perturbation.perturb(sentence, make_design("remove", "zh", cues=cues, npi=None).options)
    )


def removals(sentence, cues="contractions"):
    found = outcomes(Remove(), sentence, cues)
    return [one.reason if isinstance(one, Skip) else one.source for one in found]


def moves(sentence):
    return {one.distance: one.source for one in outcomes(Shuffle(), sentence)}


def cases(text):
    return [line.split() for line in text.strip().split("\n")]


@pytest.mark.parametrize(
    ("negative", "affirmative"),
    cases("""
    他不是司机。 他是司机。
    我不同意。 我同意。
    这道题并不难。 这道题难。
    他什么都不知道。 他什么都知道。
    我不知道他是谁。 我知道他是谁。
    我听不懂法语。 我听得懂法语。
    我们解决不了这件事。 我们解决得了这件事。
    他说不去。 他说去。
    我看不会下雨。 我看会下雨。
    他唱得不好。 他唱得好。
    我舍不得这只猫。 我舍得这只猫。
    我没有钱。 我有钱。
    我没钱。 我有钱。
    我们没有选择。 我们有选择。
    他没有驾照。 他有驾照。
    我没吃饭。 我吃饭了。
    他没有看见我的猫。 他看见我的猫了。
    你没来吗？ 你来了吗？
    我没去过西安。 我去过西安。
    我没打算去。 我打算去。
    别关窗。 关窗。
    请不要关窗。 请关窗。
    我不要咖啡。 我要咖啡。
    我沒有錢。 我有錢。
    我聽不懂這句話。 我聽得懂這句話。
    別說話。 說話。
    我不得不走，他不走。 我不得不走，他走。
    他不用心。 他用心。
    我没准备好。 我准备好了。
    房间不大。 房间大。
    这个数字不准确。 这个数字准确。
    他没有死。 他死了。
    我们没有洗衣机。 我们有洗衣机。
    他没有学位。 他有学位。
    我没有害怕。 我害怕。
    我扛不动箱子。 我扛得动箱子。
    他没有把真相告诉我。 他把真相告诉我了。
    """),
)
def test_removal_leaves_an_affirmative_sentence(negative, affirmative):
    assert removals(negative) == [affirmative]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    cases("""
    他从来不喝酒。 concord_item
    我一点也不累。 concord_item
    他什么也没说。 concord_item
    我没买什么。 concord_item
    他还没来。 concord_item
    天气不太好。 concord_item
    他不再唱歌。 concord_item
    我不如他。 fixed_expression
    你不必来。 fixed_expression
    外人不得入内。 fixed_expression
    他对此别有打算。 fixed_expression
    他的笑容别有深意。 idiom
    没关系。 fixed_expression
    他不是司机，而是厨师。 contrast
    别哭了。 no_safe_removal
    我没有他高。 no_safe_removal
    我三天没吃饭。 no_safe_removal
    没来的人举手。 no_safe_removal
    这辆车没有顶。 no_safe_removal
    她没有跑步。 no_safe_removal
    他没有意识到问题。 no_safe_removal
    他没有笑话你。 no_safe_removal
    商场里没有适合他的鞋。 no_safe_removal
    趁饭没凉，快吃。 no_safe_removal
    他没受伤真走运。 no_safe_removal
    杯子没剩下一滴酒。 no_safe_removal
    我说不好法语。 no_safe_removal
    你不用做。 fixed_expression
    你不必读这本书。 fixed_expression
    他不见得同意。 fixed_expression
    此处不可停车。 fixed_expression
    你别想骗我。 fixed_expression
    这里没有像北京那么冷。 fixed_expression
    他很忙不是吗？ fixed_expression
    我们什么也看不见。 concord_item
    他不大擅长唱歌。 concord_item
    她啥也没买。 concord_item
    再等也没用。 concord_item
    他永远也不会来。 concord_item
    他拒不回答。 concord_item
    他去了公园，而没去学校。 contrast
    我宁愿走路也不坐车。 contrast
    他是厨师，不是司机。 contrast
    他不但不道歉，反而笑了。 contrast
    我不得不走。 idiom
    你去不去？ idiom
    你有没有钱？ idiom
    我无法理解。 other_cue
    我喜欢猫。 no_cue
    """),
)
def test_what_is_unsafe_is_skipped_with_its_reason(sentence, reason):
    assert removals(sentence) == [reason]


def test_half_of_a_split_negation_is_not_removed():
    assert removals("他既不吃也不喝。") == ["concord_item"] * 2
    assert removals("他不唱歌也不跳舞。") == ["concord_item"] * 2


@pytest.mark.parametrize(
    ("negative", "affirmative"),
    cases("""
    我无法理解。 我能理解。
    这不可能。 这可能。
    他并非坏人。 他是坏人。
    请勿触摸。 请触摸。
    """),
)
def test_all_adds_further_cues(negative, affirmative):
    assert removals(negative, "all") == [affirmative]


def test_each_cue_is_a_probe():
    found = outcomes(Remove(), "我不去，他也不来。")
    assert [(one.source, one.cue_index, one.other_cues) for one in found] == [
        ("我去，他也不来。", 0, 1),
        ("我不去，他也来。", 1, 1),
    ]


def test_the_cue_visits_every_other_place_between_words():
    assert moves("他今天不买咖啡。") == {
        -2: "不他今天买咖啡。",
        -1: "他不今天买咖啡。",
        1: "他今天买不咖啡。",
        2: "他今天买咖啡不。",
    }


def test_the_verb_have_stays_but_the_auxiliary_moves_whole():
    assert moves("我没有钱。")[-1] == "没我有钱。"
    assert moves("我沒有去。")[-1] == "沒有我去。"


def test_punctuation_numbers_and_names_keep_together():
    assert list(moves("好，约翰·史密斯不买1,000.5《小说》。").values()) == [
        "不好，约翰·史密斯买1,000.5《小说》。",
        "好，不约翰·史密斯买1,000.5《小说》。",
        "好，约翰·史密斯买不1,000.5《小说》。",
        "好，约翰·史密斯买1,000.5不《小说》。",
        "好，约翰·史密斯买1,000.5《小说》不。",
    ]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("我听不懂。", "unmovable_cue"),
        ("这不可能。", "unmovable_cue"),
        ("没有。", "cue_alone"),
        ("我 不 去 。", "spaced_text"),
        ("猫不来，" * 100, "too_long"),
    ],
)
def test_shuffle_says_why_it_skips(sentence, reason):
    assert outcomes(Shuffle(), sentence, "all") == [Skip(reason)]


PIECES = "我 他 不 没 沒有 别 要 并 是 去 過 听 懂 钱 了 的 无法 未 ， 。 “ ” 3 A 😀 \0"
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=10).map("".join).map(normalise)
CUE_SETS = st.sampled_from(["contractions", "all"])


@given(TEXTS, CUE_SETS)
def test_any_text_gives_reasons_or_exactly_one_negation_fewer(sentence, cues):
    detector = ChineseDetector()
    found = outcomes(Remove(), sentence, cues)
    assert found
    for variant in (one for one in found if isinstance(one, Variant)):
        assert detector.detect(variant.source).count == variant.other_cues
        assert detector.detect(sentence).count == variant.other_cues + 1


@given(TEXTS, CUE_SETS)
def test_shuffling_only_reorders_and_repeats_nothing(sentence, cues):
    variants = [one for one in outcomes(Shuffle(), sentence, cues) if isinstance(one, Variant)]
    assert len({(one.cue_index, one.source) for one in variants}) == len(variants)
    for variant in variants:
        assert variant.original == sentence != variant.source
        assert sorted(variant.source) == sorted(sentence)
        assert variant.distance != 0
