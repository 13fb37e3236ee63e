"""Japanese `remove`, with real MeCab. The sentences are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe.protocols import Skip, Variant
from negprobe.reading.text import normalise
from negprobe.runs.design import make_design
from negprobe_detectors.japanese import JapaneseDetector
from negprobe_perturbations.remove import Remove


def outcomes(sentence, cues="contractions"):
    return list(
        Remove().perturb(sentence, make_design("remove", "ja", cues=cues, npi=None).options)
    )


def results(sentence, cues="contractions"):
    return [one.reason if isinstance(one, Skip) else one.source for one in outcomes(sentence, cues)]


def cases(text):
    return [line.split() for line in text.strip().split("\n")]


@pytest.mark.parametrize(
    ("negative", "affirmative"),
    cases("""
    駅へ行かなかった。 駅へ行った。
    駅へ行きません。 駅へ行きます。
    駅へ行きませんでした。 駅へ行きました。
    駅へ行かないです。 駅へ行きます。
    駅へ行かなかったです。 駅へ行きました。
    駅へ行かないでください。 駅へ行ってください。
    駅へ行かないでしょう。 駅へ行くでしょう。
    駅へ行かなければ会える。 駅へ行けば会える。
    駅へ行かなくてもいい。 駅へ行ってもいい。
    駅へ行かなくなった。 駅へ行くようになった。
    駅へ行かず、家にいた。 駅へ行き、家にいた。
    傘を持たずに出た。 傘を持って出た。
    傘を持たず出かけた。 傘を持って出かけた。
    雨は降らなさそうだ。 雨は降りそうだ。
    理由は問わなかった。 理由は問うた。
    意味が分からん。 意味が分かる。
    意味が分かんない。 意味が分かる。
    先生はいらっしゃらないです。 先生はいらっしゃいます。
    彼は勉強しない。 彼は勉強する。
    彼は猫を愛さない。 彼は猫を愛する。
    彼は字が書けなかった。 彼は字が書けた。
    バスがこない。 バスがくる。
    バスがこなかった。 バスがきた。
    バスが来なければ歩く。 バスが来れば歩く。
    その歌を知らない。 その歌を知っている。
    その歌を知りませんでした。 その歌を知っていました。
    本を読んでいない。 本を読んでいる。
    本を読んでない。 本を読んでる。
    虫は死んでない。 虫は死んでる。
    この山は高くない。 この山は高い。
    この山は高くはなかった。 この山は高かった。
    この山は高くありませんでした。 この山は高かったです。
    天気がよくない。 天気がいい。
    天気がよくなかった。 天気がよかった。
    肉は食べたくない。 肉は食べたい。
    彼は学生ではない。 彼は学生だ。
    彼は学生じゃなかった。 彼は学生だった。
    彼は学生ではありません。 彼は学生です。
    彼は学生じゃないです。 彼は学生です。
    彼は学生ではないので払う。 彼は学生なので払う。
    彼は学生ではないかもしれない。 彼は学生かもしれない。
    学生でなければ入れる。 学生であれば入れる。
    学生でない人が来た。 学生である人が来た。
    静かでない町に住む。 静かな町に住む。
    時間がない。 時間がある。
    時間が無かった。 時間があった。
    時間が有りません。 時間があります。
    時間がございません。 時間がございます。
    時間がなく、帰った。 時間があり、帰った。
    窓のない部屋だ。 窓のある部屋だ。
    それは関係ない。 それは関係ある。
    何度も行かなかった。 何度も行った。
    ここで騒ぐな。 ここで騒げ。
    紙を切るな。 紙を切れ。
    それを着るな。 それを着ろ。
    こっちへ来るな。 こっちへ来い。
    """),
)
def test_the_predicate_is_inflected_again(negative, affirmative):
    assert results(negative) == [affirmative]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    cases("""
    誰も来なかった。 concord_item
    どこにも行かない。 concord_item
    何も食べません。 concord_item
    一度も会っていない。 concord_item
    全然分からない。 concord_item
    決して忘れない。 concord_item
    あまり高くない。 concord_item
    まだ着いていない。 concord_item
    兄ほど高くない。 concord_item
    ここに入ってはいけない。 fixed_expression
    彼が来るはずがない。 fixed_expression
    冷めないうちに飲む。 fixed_expression
    それどころではない。 fixed_expression
    私は構いません。 fixed_expression
    犬ではなく猫だ。 contrast
    泳がなかったら困る。 no_safe_removal
    休むことなく、働いた。 no_safe_removal
    高くも安くもない。 no_safe_removal
    払わずに済んだ。 no_safe_removal
    彼は行くまい。 no_safe_removal
    行かなければならない。 idiom
    千円しかない。 idiom
    それは不可能だ。 other_cue
    猫が好きだ。 no_cue
    """),
)
def test_what_is_unsafe_is_skipped_with_its_reason(sentence, reason):
    assert results(sentence) == [reason]


def test_tokenized_and_overlong_text_is_skipped():
    assert results("駅 へ 行か ない 。") == ["spaced_text"]
    assert results("猫は来ない。" * 100) == ["too_long"]


def test_a_concord_item_counts_only_in_its_own_sentence():
    assert results("誰も来ない。私は行かない。") == ["concord_item", "誰も来ない。私は行く。"]


def test_each_cue_is_a_probe_and_all_adds_prefixes():
    sentence = "不便だから行かないし、買わない。"
    assert [(one.cue_index, one.other_cues) for one in outcomes(sentence)] == [(0, 2), (1, 2)]
    assert results(sentence, "not") == results(sentence)
    assert results(sentence, "all") == ["便利だから行かないし、買わない。", *results(sentence)]


# The stem before ない, the stem before ます, the dictionary form, the past and the stem before ば.
VERBS = cases("""
    書か 書き 書く 書いた 書け
    脱が 脱ぎ 脱ぐ 脱いだ 脱げ
    話さ 話し 話す 話した 話せ
    待た 待ち 待つ 待った 待て
    死な 死に 死ぬ 死んだ 死ね
    遊ば 遊び 遊ぶ 遊んだ 遊べ
    読ま 読み 読む 読んだ 読め
    帰ら 帰り 帰る 帰った 帰れ
    買わ 買い 買う 買った 買え
    行か 行き 行く 行った 行け
    食べ 食べ 食べる 食べた 食べれ
    見 見 見る 見た 見れ
    来 来 来る 来た 来れ
    参加し 参加し 参加する 参加した 参加すれ
    褒められ 褒められ 褒められる 褒められた 褒められれ
""")


@given(st.sampled_from(["", "彼は", "昨日、姉が"]), st.sampled_from(VERBS))
def test_every_class_of_verb_takes_every_ending(lead, verb):
    negative, stem, plain, past, conditional = verb
    for before, after in [
        (negative + "ない。", plain + "。"),
        (negative + "なかった。", past + "。"),
        (negative + "なかったら困る。", past + "ら困る。"),
        (negative + "なければ困る。", conditional + "ば困る。"),
        (stem + "ませんでした。", stem + "ました。"),
    ]:
        assert results(lead + before) == [lead + after]


PIECES = (
    "彼 は が も で じゃ 行か 高く 学生 ない なかっ なく た て ません ず に な 不可能 。 、 😀 A \0"
)


@given(
    st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=10).map("".join),
    st.sampled_from(["contractions", "all"]),
)
def test_any_text_gives_reasons_or_exactly_one_negation_fewer(text, cues):
    sentence, detector = normalise(text), JapaneseDetector()
    found = outcomes(sentence, cues)
    assert found
    for variant in (one for one in found if isinstance(one, Variant)):
        assert variant.original == sentence
        assert detector.detect(variant.source).count == variant.other_cues
        assert detector.detect(sentence).count == variant.other_cues + 1
