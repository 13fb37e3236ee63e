import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe.checks.suite import phenomenon_meanings
from negprobe.plugins import load_detector, load_item_maker
from negprobe.protocols import Item, Skip
from negprobe.reading.text import normalise
from negprobe_perturbations import items as package
from negprobe_perturbations.items.english.verbs import inflect

FOLDERS = {"en": "english", "ja": "japanese", "zh": "chinese"}
MAKERS = {language: load_item_maker(language) for language in FOLDERS}
DETECTORS = {language: load_detector("default", language) for language in FOLDERS}


def cases(text):
    """A line is a language, the user's sentence, the side made from it, and the phenomena."""
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().split("\n")]


def rules(kind):
    for language, folder in FOLDERS.items():
        file = Path(package.__file__).with_name(folder) / "rules.toml"
        for rule in tomllib.loads(file.read_text(encoding="utf-8")).get(kind, []):
            yield language, rule


REMOVALS = """
en | He did not pay the bill. | He paid the bill. | not
en | She doesn't always try. | She always tries. | contraction
en | It didn't overwrite the file. | It overwrote the file. | contraction
en | We won't wait. | We will wait. | contraction
en | I'm not cold. | I'm cold. | not
en | It is not an apple. | It is an apple. | not
en | You cannot park here. | You can park here. | not modal
en | Don't mix it with bleach. | Mix it with bleach. | contraction prohibition
en | If it rains, please do not go. | If it rains, please go. | not prohibition
en | DO NOT TOUCH | TOUCH | not prohibition typed
en | DO NOT touch the wire. | Touch the wire. | not prohibition typed
en | i dont know the way | i know the way | contraction typed
en | i cant swim | i can swim | contraction modal typed
en | She never drives. | She drives. | never
en | No seats are left. | Some seats are left. | no
en | Nobody said anything. | Somebody said something. | pronoun npi
en | He left without a coat. | He left with a coat. | without
en | The water is unsafe. | The water is safe. | affix
en | It has not rained at all. | It has rained. | not npi
en | It has not yet cooled. | It has cooled. | not npi
en | It is not at all safe. | It is safe. | not npi
en | It isn't small yet strong. | It is small yet strong. | contraction
en | We don't have any milk yet. | We have some milk. | contraction npi
en | If anyone calls, do not answer. | If anyone calls, answer. | not prohibition
en | Why did she not call? | Why did she call? | not question
en | Why didn't she call? | Why did she call? | contraction question
en | I know that he did not pay. | I know that he paid. | not embedded
en | She told me not to wait. | She told me to wait. | not embedded
en | I think Kim did not pay. | I think Kim paid. | not embedded
en | The snag is that it (a key) is not set. | The snag is that it (a key) is set. | not embedded
en | You are not to leave. | You are to leave. | not
en | File not found. | File found. | not
en | %s does not exist. | %s exists. | not
en | Never feed the bears. | Feed the bears. | never prohibition
en | Has he ever lied? | Has he lied? | free-npi
ja | 彼は来なかった。 | 彼は来た。 | not
ja | 何も言わなかった。 | 何か言った。 | not pronoun
ja | 彼は漢字が読めない。 | 彼は漢字が読める。 | not modal
ja | それは不可能だ。 | それは可能だ。 | affix
ja | 第三者に開示してはならない。 | 第三者に開示してもよい。 | not prohibition
ja | ここに入ってはいけません。 | ここに入ってもいいです。 | not prohibition
ja | 火に近づけないこと。 | 火に近づけること。 | not prohibition
ja | 彼は来ないって言った。 | 彼は来るって言った。 | not embedded
zh | 乙方不得转让本合同。 | 乙方可以转让本合同。 | not prohibition
zh | 密码不正确。 | 密码正确。 | not
zh | 我听不懂。 | 我听得懂。 | not modal
zh | 他不是老师。 | 他是老师。 | not
zh | 他不高。 | 他很高。 | not
zh | 他從來不喝酒。 | 他喝酒。 | not never
zh | 我从没去过西安。 | 我去过西安。 | not never
zh | 他还没准备好。 | 他准备好了。 | not npi
zh | 别关门。 | 关门。 | not prohibition
"""
INSERTIONS = """
en | The valve is open. | The valve is not open. | not
en | It's raining. | It's not raining. | not
en | We'll wait. | We won't wait. | contraction
en | Kim can swim. | Kim cannot swim. | not modal
en | She paid the bill. | She did not pay the bill. | not
en | The tablet contains the drug. | The tablet does not contain the drug. | not
en | He always carries cash. | He does not always carry cash. | not
en | Mix it with water. | Do not mix it with water. | not prohibition
en | Please sign here. | Please do not sign here. | not prohibition
en | OPEN THE DOOR | DO NOT OPEN THE DOOR | not prohibition typed
en | Why did she call? | Why did she not call? | not question
ja | 彼は学校に行った。 | 彼は学校に行かなかった。 | not
ja | 私は肉を食べます。 | 私は肉を食べません。 | not
ja | 彼女は本を読んでいる。 | 彼女は本を読んでいない。 | not
ja | この本は高かったです。 | この本は高くなかったです。 | not
ja | 彼は医者だ。 | 彼は医者ではない。 | not
ja | 私には時間がある。 | 私には時間がない。 | not
ja | 窓を開けてください。 | 窓を開けないでください。 | not prohibition
ja | 乙は本契約を解除できる。 | 乙は本契約を解除できない。 | not modal
ja | 設定を保存しました。 | 設定を保存しませんでした。 | not
zh | 该设备支持蓝牙。 | 该设备不支持蓝牙。 | not
zh | 你可以取消订单。 | 你不能取消订单。 | not modal
zh | 他是老师。 | 他不是老师。 | not
zh | 我很忙。 | 我不忙。 | not
zh | 我們有護照。 | 我們沒有護照。 | not
zh | 她会游泳。 | 她不会游泳。 | not modal
zh | 我去过北京。 | 我没去过北京。 | not
zh | 猫在厨房。 | 猫不在厨房。 | not
zh | 桌子上有书。 | 桌子上没有书。 | not
zh | 我的建议是这个。 | 我的建议不是这个。 | not
zh | 请关门。 | 请不要关门。 | not prohibition
"""
DECLINED = """
en | It is late, isn't it?
en | Don't you know him?
en | dont you know him
en | I hope not.
en | I can't.
en | He doesn't smoke or drink.
en | Not many people came.
en | It is not impossible.
en | She is not only quick.
en | He did not lie down.
en | I haven't seen him for years.
en | Don't go if anyone calls.
en | Don't worry.
en | We put the box there.
en | The note left the day before is lost.
en | He opened the door and left.
en | She has already paid.
en | Water levels rise.
en | It may or may not be true.
en | No less than ten people came.
en | It is too bad she can't come.
en | I have eaten nothing for two days.
en | Something is not right.
en | The dog never stopped barking.
en | I am afraid it is late.
en | She is older by two years.
ja | 材料は塩、砂糖です。
ja | 町には病院が二軒ある。
ja | 私はこの五年間泳いだことがない。
ja | 彼はまだ結婚していない人だ。
ja | 誰もその話は知らない。
ja | 星一つ見えなかった。
ja | 誰にも話してはいけない。
ja | 操縦は体力がいる。
ja | 彼は部屋には誰も入れなかった。
ja | 一緒に行きませんか。
ja | 彼はもう着いた。
ja | 雨が降ったら、家にいる。
ja | 彼は来るはずだ。
ja | 私は彼を知っている。
zh | 他是对历史感兴趣。
zh | 布染不红。
zh | 这不关你的事。
zh | 你不想知道为什么吗？
zh | 我想买张桌子。
zh | 我能看到。
zh | 这东西吃不得。
zh | 乙方不得擅自转让。
zh | 你去不去？
zh | 他已经走了。
zh | 我有三个孩子。
zh | 我喜欢的书是这本。
zh | 这辆车没有顶。
zh | 你不用做。
zh | 我们甚么都看不见。
zh | 我从来没有上班迟到。
zh | 他生在上海。
zh | 灯光照在墙上。
zh | 鲸鱼生活在海里。
zh | 她在农村长大。
zh | 你该知道答案。
zh | 老师预计他会来。
zh | 他爱过她。
zh | 屋里有扇窗户。
zh | 我想和他聊聊。
ja | 答えは誰にもわからない。
"""


@pytest.mark.parametrize(("language", "sentence", "made", "names"), cases(REMOVALS))
def test_removal(language, sentence, made, names):
    [item] = MAKERS[language].items(sentence)
    assert item == Item(sentence, made, item.phenomena)
    assert set(item.phenomena) == set(names.split())
    assert set(MAKERS[language].phenomena(sentence, made)) == set(names.split())


@pytest.mark.parametrize(("language", "sentence", "made", "names"), cases(INSERTIONS))
def test_insertion(language, sentence, made, names):
    [item] = MAKERS[language].items(sentence)
    assert item == Item(made, sentence, item.phenomena)
    assert set(item.phenomena) == set(names.split())


@pytest.mark.parametrize(("language", "sentence"), cases(DECLINED))
def test_a_doubtful_sentence_is_skipped(language, sentence):
    outcomes = list(MAKERS[language].items(sentence))
    assert outcomes and all(isinstance(outcome, Skip) for outcome in outcomes)


@pytest.mark.parametrize(("language", "rule"), list(rules("obstacle")))
def test_the_example_of_an_obstacle_is_skipped_for_its_reason(language, rule):
    assert set(MAKERS[language].items(rule["example"])) == {Skip(rule["reason"])}


@pytest.mark.parametrize(("language", "rule"), list(rules("phenomenon")))
def test_the_example_of_a_phenomenon_is_sorted_under_it(language, rule):
    sides = rule["example"]
    if isinstance(sides, str):
        [item] = MAKERS[language].items(sides)
        sides = item.negative, item.affirmative
    assert rule["name"] in MAKERS[language].phenomena(*sides)


@pytest.mark.parametrize(("language", "rule"), list(rules("neutral")))
def test_the_example_of_a_neutral_rule_is_rewritten(language, rule):
    [item] = MAKERS[language].items(rule["example"][0])
    assert item.affirmative == rule["example"][1]


def test_long_starts_at_25_words():
    for count, is_long in [(24, False), (25, True)]:
        [item] = MAKERS["en"].items("It is not a " + "big " * (count - 5) + "box.")
        assert ("long" in item.phenomena) == is_long


def test_a_line_of_punctuation_is_too_long():
    assert list(MAKERS["en"].items("It is not " + ",." * 2000)) == [Skip("too_long")]


def test_the_past_is_spelt_right_or_not_at_all():
    verbs = ["stop", "offer", "refer", "try", "play", "panic", "autoclave", "debug", "went", "lie"]
    pasts = ["stopped", "offered", "referred", "tried", "played", "panicked", "autoclaved"]
    assert [inflect(verb, "did") for verb in verbs] == [*pasts, None, None, None]


@given(
    st.sampled_from(["She", "Kim", "The nurse", "My old friend"]),
    st.sampled_from(["take", "carry", "wash", "drop", "buy", "fix", "send", "use"]),
    st.sampled_from(["does", "did"]),
    st.sampled_from(["it.", "the box.", "a bag at noon."]),
)
def test_insertion_undoes_removal(subject, verb, do, rest):
    [item] = MAKERS["en"].items(f"{subject} {do} not {verb} {rest}")
    assert do not in item.affirmative.split()
    assert list(MAKERS["en"].items(item.affirmative)) == [item]


@given(st.data())
def test_any_item_has_the_sentence_on_one_side_and_is_one_negation_apart(data):
    language, first, *_ = data.draw(st.sampled_from(cases(REMOVALS) + cases(INSERTIONS)))
    _, second, *_ = data.draw(st.sampled_from(cases(DECLINED) + cases(REMOVALS)))
    cut, start = data.draw(st.integers(0, len(first))), data.draw(st.integers(0, len(second)))
    noise = data.draw(st.sampled_from(["", " ", ", ", "⟦", "İ", "ß", '"', "😀", "\\1", " not "]))
    sentence = normalise(
        first[:cut] + noise + data.draw(st.sampled_from([first[cut:], second[start:]]))
    )
    for item in MAKERS[language].items(sentence):
        if isinstance(item, Item):
            assert sentence in (item.negative, item.affirmative)
            assert item.phenomena and set(item.phenomena) <= set(phenomenon_meanings())
            negative, affirmative = (
                DETECTORS[language].detect(side.replace("cant", "can't")).count
                for side in (item.negative, item.affirmative)
            )
            assert negative - affirmative == (0 if "free-npi" in item.phenomena else 1)
