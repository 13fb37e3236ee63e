"""The default Japanese detector, on real MeCab. All sentences are model-written."""

import re
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from negprobe.wordlists import WordLists
from negprobe_detectors import DATA
from negprobe_detectors.japanese import JapaneseDetector
from negprobe_detectors.trinh2021 import JapaneseRules

detect = JapaneseDetector().detect

RULE_EXAMPLES = [
    (marked, rule.get("kind"))
    for rule in WordLists(DATA / "japanese.toml")["rules"]
    for marked in rule["patterns"].values()
]


def sentences(block):
    return block.split()


def assert_cues(marked, kind):
    """The cues are the stretches in 〈 〉, and all are of one kind."""
    detection = detect(re.sub("[〈〉]", "", marked))
    expected = [(text, kind) for text in re.findall("〈(.*?)〉", marked)]
    assert [(cue.text, cue.kind) for cue in detection.cues] == expected
    assert detection.count == (0 if kind == "idiom" else len(expected))


@pytest.mark.parametrize(("marked", "kind"), RULE_EXAMPLES)
def test_each_rule_gives_its_own_example(marked, kind):
    assert_cues(marked, kind)


@pytest.mark.parametrize(
    "marked",
    sentences("""
    行か〈ない〉。 行か〈なかっ〉た。 行き〈ません〉でした。 言わ〈なきゃ〉よかった。
    時間が〈ない〉。 高く〈ない〉。 学生では〈ない〉。 学生じゃ〈なかっ〉た。 金が〈無い〉。
    問題〈ありません〉。 在庫は〈ございません〉。 何も言わ〈ず〉に出た。 誰も知ら〈ぬ〉。
    知られ〈ざる〉事実だ。 私には分から〈ん〉。 知ら〈ねえ〉よ。 分から〈へん〉。
    もう言う〈まい〉。 異常〈なし〉。 行く〈な〉。 心配する〈な〉 行く〈な〉と言った。
    入ってはなら〈ない〉。 入ってはいけ〈ません〉。 行か〈なく〉てもいい。 入るべから〈ず〉。
    急が〈ない〉と遅れる。 行くべきじゃ〈ない〉。 騒ぐんじゃ〈ない〉。 それだけでは〈ない〉。
    両者に違いは〈ない〉。 いつしか来〈なく〉なった。 手伝ってくれ〈ません〉。
    分かり〈ません〉か。 寒く〈ない〉ですか。 彼は先生では〈ありません〉か。 なぜ行か〈ない〉の？
    彼は何も知ら〈な〉すぎる。 雨は降ら〈な〉そうだ。 毎日の散歩を欠かさ〈ない〉。
    行か〈ない〉わけでは〈ない〉。 切符が〈なけれ〉ば行け〈ない〉。"""),
)
def test_clausal_negation_in_every_register(marked):
    assert_cues(marked, "clausal")


@pytest.mark.parametrize(
    "word", ["不可能", "非公式", "未解決", "無関係", "不明", "不要", "無意味", "未定"]
)
def test_negative_prefixes_count_whether_or_not_the_dictionary_splits_them(word):
    assert_cues(f"それは〈{word}〉です。", "affixal")


@pytest.mark.parametrize(
    "marked",
    sentences("""
    行か〈なければならない〉。 行か〈なければなりません〉でした。 行か〈なくてはいけない〉。
    行か〈ねばならぬ〉。 行か〈なきゃなんない〉。 行か〈なくちゃいけません〉。 やら〈んといかん〉。
    静かで〈なければならない〉。 行か〈ざるを得ない〉。 行か〈ざるをえません〉。
    雨〈かもしれない〉。 雨〈かも知れません〉。 雨〈かもしんない〉。
    彼〈に違いない〉。 彼〈にちがいありません〉。 子供〈にすぎない〉。 子供〈に過ぎません〉。
    彼〈だけでなく〉私も行く。 彼〈だけじゃなく〉て私も行く。 水しか飲ま〈ない〉。
    待つしか〈ありません〉。 お茶を飲み〈ませんか〉？ 教えて〈くださいませんか〉。
    〈すみません〉。 〈すいません〉。 〈申し訳ありません〉。 〈申しわけない〉。
    〈つまらない〉。 〈つまんない〉。 〈思わず〉叫んだ。 〈まもなく〉着く。 〈間も無く〉着く。
    行か〈ずばなるまい〉。 〈かけがえのない〉友だ。 〈絶え間なく〉降る。 〈やるせない〉思いだ。
    なぜ遅れたのか教えて〈くれませんか〉。 なぜか教えて〈くれませんか〉。
    〈不動産〉屋だ。 〈無料〉です。 〈非常〉に良い。 〈未来〉は明るい。"""),
)
def test_idioms_are_listed_but_do_not_negate(marked):
    assert_cues(marked, "idiom")


@pytest.mark.parametrize(
    "text",
    sentences("""
    行くんだ。 きれいだな。 雨だろうな。 よく食べるなあ。 行くなら急げ。 食べなさい。 少ない。
    あぶないよ。 必ず行く。 うまい。 是非来て。 未だに雨だ。 財布をなくした。
    犬をはなすぎりぎりの所だ。 そんなそうじは嫌だ。
    祖父がなくなった。 いらっしゃいませ。 NEG STOP"""),
)
def test_look_alike_spellings_are_no_cue(text):
    assert detect(text).cues == ()


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("来ないかもしれない。", ["clausal", "idiom"]),
        ("行かなければならないわけではない。", ["idiom", "clausal"]),
        ("行かないでくれませんか。", ["clausal", "idiom"]),
        ("いいえ、行きません。", ["idiom", "clausal"]),
        ("百円しかないから買えない。", ["idiom", "clausal"]),
        ("不可能ではない。無理だ。", ["affixal", "clausal", "lexical"]),
    ],
)
def test_each_cue_of_a_sentence_is_judged_on_its_own(text, kinds):
    detection = detect(text)
    assert [cue.kind for cue in detection.cues] == kinds
    assert detection.count == len(kinds) - kinds.count("idiom")


@pytest.mark.parametrize(
    ("text", "start", "end", "kind"),
    [
        ("  Tom は\t行かない。", 10, 12, "clausal"),
        ("\u3000雨だ。\n行かない", 7, 9, "clausal"),
        ("\0\ud800😀行かない", 5, 7, "clausal"),
        ("私 は 行 き ま せ ん 。", 8, 13, "clausal"),
        ("行か なけれ ば なら ない 。", 3, 14, "idiom"),
        (unicodedata.normalize("NFD", "だが言わずに出た"), 6, 8, "clausal"),
    ],
)
def test_offsets_refer_to_the_text_as_given(text, start, end, kind):
    assert [(cue.start, cue.end, cue.kind) for cue in detect(text).cues] == [(start, end, kind)]


def test_negation_is_found_at_the_end_of_a_very_long_sentence():
    assert detect("雨が降って、" * 5_000 + "行けない").count == 1


PIECES = [*"行かないずん不無ねばだめ。、？」 \u3000\0\n\t\ud800\u3099", "ません", "しか", "なけれ"]


@pytest.mark.parametrize("detector", [JapaneseDetector(), JapaneseRules()])
@given(st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=())).map("".join))
@example("ない" * 5_000)
@example("a" * 10_000 + "ない")
@example(" " * 70_000 + "行かない")
def test_spans_are_ordered_and_slice_back_to_their_text(detector, text):
    end = 0
    for cue in detector.detect(text).cues:
        assert end <= cue.start < cue.end
        assert text[cue.start : cue.end] == cue.text
        end = cue.end


@pytest.mark.parametrize(
    "marked",
    sentences("""
    しら〈なーい〉！ 行か〈なあい〉。 わかり〈ませーん〉。 わかり〈まーせん〉。 ワカラ〈ナーイ〉。
    ニホンゴワカラ〈ナイ〉ヨ。 知ラ〈ナイ〉人だ。 知ラ〈ヌ〉。 行ク〈ナ〉。 オカネガ〈ナイ〉。
    コーヒーハノミ〈マセン〉デシタ。 イカ〈ナカッ〉タ。 時間が〈无い〉。
    きれいだなぁいつも。 シナイ半島へ行く。 チェンナイに行く。 シネマセンターでナイフを買う。
    ナイネックスです。 女優ルナ。 ダメージを受けた。"""),
)
def test_an_ending_is_found_in_any_spelling_and_not_in_a_loanword(marked):
    assert_cues(marked, "clausal")


@pytest.mark.parametrize("marked", ["〈スミマセン〉。", "行カ〈ナケレバナラナイ〉。"])
def test_an_idiom_in_katakana_is_still_an_idiom(marked):
    assert_cues(marked, "idiom")
