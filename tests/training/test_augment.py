import itertools
import random
import re

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.checks.suite import built_in_suite
from negprobe.languages import Pair
from negprobe.protocols import Skip, silent
from negprobe.reading.parallel import ParallelText
from negprobe.training.augmentation import RULES
from negprobe.training.augmentation.exclusion import Exclusion
from negprobe.training.augmentation.lessons import Lesson, LessonMaker, Row
from negprobe.training.augmentation.mixing import Lowest
from negprobe.training.augmentation.restyling import is_statement, joined, typed
from negprobe.training.settings import TrainingSettings
from negprobe.training.sockeye.data import choose_sides, prepare_folder
from negprobe.training.sockeye.flags import load_preset
from negprobe.training.splitting import parse_split, split_examples

WHO = {"I": "我", "You": "你", "We": "我们", "They": "他们"}
VERBS = {"like": "喜欢", "need": "需要", "love": "爱"}
OWNERS = {"my": "我的", "your": "你的", "his": "他的", "her": "她的", "our": "我们的"}
NOUNS = """
cat:猫 dog:狗 car:汽车 house:房子 teacher:老师 friend:朋友 piano:钢琴 garden:花园 camera:相机
bicycle:自行车 school:学校 room:房间 bed:床 computer:电脑 horse:马 doctor:医生 umbrella:雨伞
hat:帽子 kitchen:厨房 sofa:沙发
"""
THINGS = dict(noun.split(":") for noun in NOUNS.split())


def sentence_pair(who, verb, owner, thing, negated):
    english = f"{who} {'do not ' * negated}{verb} {owner} {thing}."
    return english, f"{WHO[who]}{'不' * negated}{VERBS[verb]}{OWNERS[owner]}{THINGS[thing]}。"


CORPUS = [
    sentence_pair(*words, negated=number % 3 == 0)
    for number, words in enumerate(itertools.product(WHO, VERBS, OWNERS, THINGS))
]
SMALL = random.Random(0).sample(CORPUS, 150)


def language_of(text):
    return "ja" if any("ぁ" <= character <= "ん" for character in text) else "zh"


def outcomes(english, other):
    return list(LessonMaker(language_of(other)).lessons(english, other))


def new_rows(english, other, kind):
    lessons = [one for one in outcomes(english, other) if isinstance(one, Lesson)]
    return [row[:2] for one in lessons for row in one.rows if row.kind == kind]


def lesson(*pairs):
    return Lesson("removed", tuple(Row(*pair, "removed") for pair in pairs), (pairs[0][0],))


def lines(file):
    return [tuple(line.split("\t")) for line in file.read_text(encoding="utf-8").splitlines()]


def clauses(pairs):
    """Give the Chinese clauses without their negations, which twins have in common."""
    texts = (re.sub("不|虽然|但是|而且", "", target) for _, target in pairs)
    return {clause for text in texts for clause in re.findall("[^，。]+", text)}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    out = tmp_path_factory.mktemp("augment") / "more.tsv"
    return negprobe.augment(CORPUS, pair="en-zh", out=out, seed=3)


@pytest.mark.parametrize(
    ("pair", "kind", "new"),
    [
        (("He didn't come.", "彼は来なかった。"), "removed", ("He came.", "彼は来た。")),
        (("I have no money.", "我没有钱。"), "removed", ("I have some money.", "我有钱。")),
        (("I like tea.", "我喜欢茶。"), "inserted", ("I do not like tea.", "我不喜欢茶。")),
        (("It is red.", "それは赤い。"), "inserted", ("It is not red.", "それは赤くない。")),
        (("It isn't safe.", "安全ではない。"), "affix", ("It is unsafe.", "安全ではない。")),
    ],
)
def test_both_sides_get_the_same_edit(pair, kind, new):
    assert new_rows(*pair, kind) == [new]


def test_a_verb_gets_no_affix():
    assert not new_rows("Please don't correct that.", "そこを訂正しないでください。", "affix")


@pytest.mark.parametrize(
    ("english", "other", "reason"),
    [
        ("I don't like fish.", "我讨厌鱼。", "unequal_negations"),
        ("I don't know why he didn't come.", "我不知道他为什么没来。", "several_negations"),
        ("I can't stand the noise.", "我受不了噪音。", "fixed_expression"),
        ("You don't scare us.", "你别吓我们。", "unlike_edits"),
        *((*rule["example"], "unlike_edits") for rule in RULES["mismatch"]),
    ],
)
def test_a_doubtful_pair_gives_a_reason_and_no_counterfactual(english, other, reason):
    assert outcomes(english, other)[0] == Skip(reason)


def test_a_pair_that_loses_a_negation_teaches_nothing():
    assert outcomes("I don't like fish.", "我讨厌鱼。") == [Skip("unequal_negations")]


@pytest.mark.parametrize(
    "pair",
    [
        *(rule["example"] for rule in RULES["mistranslation"]),
        ("He went to the station to meet an old friend of his father.", "他去了。"),
        ("He left.", "他昨天晚上吃完晚饭以后就一个人离开了学校。"),
    ],
)
def test_a_pair_that_is_no_translation_teaches_nothing(pair):
    assert outcomes(*pair) == [Skip("unlike_sides")]


@pytest.mark.parametrize("rule", RULES["polarity_item"], ids=lambda rule: rule["example"][2])
def test_a_polarity_item_is_put_in_with_no_negation(rule):
    english, other, with_item = rule["example"]
    assert new_rows(english, other, "free-npi") == [(with_item, other)]


def test_a_polarity_item_needs_a_licensor():
    assert not new_rows("Someone called.", "誰かが電話した。", "free-npi")


def test_typing_changes_the_source_alone():
    original = lesson(("We don't think we're late.", "x"))
    rows = {typed(original, random.Random(seed)).rows[0] for seed in range(40)}
    assert {row.other for row in rows} == {"x"}
    assert {row.english for row in rows} == {
        "we dont think we're late",
        "We dont think we're late.",
        "WE DON'T THINK WE'RE LATE",
        "We DON'T think we're late.",
    }


def test_one_of_two_negations_goes_from_joined_statements():
    twins = lesson(("He didn't come.", "彼は来なかった。"), ("He came.", "彼は来た。"))
    context = [lesson(("I don't mind it.", "私は気にしない。"))]
    made = {
        tuple(row[:2] for row in joined(twins, context, "ja", random.Random(seed)).rows)
        for seed in range(60)
    }
    assert (
        ("Although he didn't come, I don't mind it.", "彼は来なかったが、私は気にしない。"),
        ("Although he came, I don't mind it.", "彼は来たが、私は気にしない。"),
    ) in made


@pytest.mark.parametrize(
    "pair",
    [
        ("Don't go.", "行かないで。"),
        ("It is cold.", "寒いね。"),
        ("Ken ran.", "健は走った。"),
        ("No, he ran.", "いや、彼は走った。"),
        ("He runs if it rains.", "彼は雨なら走る。"),
    ],
)
def test_only_a_plain_statement_gets_a_conjunction(pair):
    [row] = joined(lesson(pair), [lesson(("I ate.", "私は食べた。"))], "ja", random.Random(1)).rows
    assert row[:2] == (f"{pair[0]} I ate.", f"{pair[1]}私は食べた。")


@pytest.mark.parametrize(
    ("language", "translation", "expected"),
    [("zh", "她跑了。", True), ("zh", "跑了。", False), ("ja", "走った。", True)],
)
def test_a_chinese_statement_must_name_its_subject(language, translation, expected):
    assert is_statement(lesson(("She ran.", translation)).rows[0], language) == expected


def test_a_joined_sentence_has_one_but_at_the_most():
    context = [lesson(("I ate.", "我吃了。")), lesson(("She left.", "她走了。"))]
    first = lesson(("He came.", "他来了。"))
    rows = [joined(first, context, "zh", random.Random(seed)).rows[0] for seed in range(40)]
    assert {row.other.count("但是") for row in rows} == {0, 1}


@pytest.mark.parametrize(
    ("tested", "text"),
    [
        ("He is not here.", "HE ISN'T HERE"),
        ("He is not here.", "he’s not here!"),
        ("he isnt here", "He is not here."),
        ("I cannot go.", "I can't go"),
        ("We will not pay.", "we wont pay"),
        ("We will not pay.", "We'll not pay."),
        ("She has left.", "She's left."),
        ("Why did she not call?", "Why didn't she call?"),
        ("Let us not wait.", "Let's not wait."),
        ("If it rains, stay in.", 'Listen. "If it rains, stay in," he said.'),
        ("他不在。", "对不起，他不在！"),
    ],
)
def test_a_tested_sentence_is_known_in_any_spelling(tested, text):
    assert Exclusion([tested]).bars(text)


@pytest.mark.parametrize("text", ["He is here.", "He is not here yet.", "She is not here.", ""])
def test_other_sentences_are_not_barred(text):
    assert not Exclusion(["He is not here."]).bars(text)


@pytest.mark.parametrize("pair", ["en-zh", "zh-en"])
def test_no_sentence_of_the_suite_is_written(pair, tmp_path):
    items = built_in_suite("en").items[::40]
    leaks = [(item.negative.lower(), "我不喜欢茶。") for item in items]
    leaks += [(item.affirmative.rstrip(".") + "!", "我喜欢茶。") for item in items]
    step = 1 if pair == "en-zh" else -1
    file = tmp_path / "pairs.tsv"
    file.write_text("".join("\t".join(row[::step]) + "\n" for row in SMALL + leaks), "utf-8")
    made = negprobe.augment(file, pair=pair, out=tmp_path / "more.tsv")
    assert made.skipped["in_check"] == len(leaks)
    assert "茶" not in made.file.read_text(encoding="utf-8")


def test_train_reads_the_file_as_it_was_written(made):
    written = list(zip(made.rows.source, made.rows.target, strict=True))
    assert list(ParallelText((made.file,), Pair.parse("en-zh"))) == written
    assert len(set(written)) == len(written)


def test_every_pair_has_as_many_negations_on_both_sides(made):
    english = negprobe.detect(list(made.rows.source), lang="en")
    assert [one.count for one in english] == [text.count("不") for text in made.rows.target]
    assert {"removed", "inserted", "typed", "joined", "original", "held-out"} <= set(made.kinds)


def test_train_holds_out_only_real_pairs_from_which_nothing_was_made(made):
    pair = Pair.parse("en-zh")
    split = split_examples(ParallelText((made.file,), pair), pair, seed=3)
    held_out = split.validation + split.test
    assert len(held_out) > 50
    assert set(held_out) <= set(CORPUS)
    assert not clauses(split.train) & clauses(held_out)


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
@pytest.mark.parametrize(
    ("backend", "flags"),
    [("marian", {"seed": 1}), ("marian", {"split": "160,25"}), ("sockeye", {"split": "160,25"})],
)
def test_train_keeps_no_held_out_pair_with_a_twin_in_training(backend, flags, tmp_path):
    more, out = negprobe.augment(SMALL, pair="en-zh", out=tmp_path / "a.tsv"), tmp_path / "model"
    pair, sizes = Pair.parse("en-zh"), parse_split(flags.get("split", "random"))
    text = ParallelText((more.file,), pair)
    split = split_examples(text, pair, flags.get("seed", 0), sizes)
    held_out, trained = split.validation + split.test, clauses(split.train)
    fair = [example for example in held_out if not clauses([example]) & trained]
    assert len(fair) < len(held_out)
    if backend == "marian":
        training = negprobe.train(more, pair="en-zh", out=out, preset="tiny", updates=1, **flags)
        assert training.twinned == len(held_out) - len(fair)
        scored = training.scores.lines if training.scores else 0
        assert scored == len(set(fair) & set(split.test))
    else:
        settings = TrainingSettings(text, out, backend, "tiny", sizes)
        preset = load_preset(settings)
        prepare_folder(settings, preset, choose_sides(settings, preset), silent)
        assert len(lines(out / "training/validation.source")) == len({*fair} & {*split.validation})
    assert lines(out / "training/validation.tsv") + lines(out / "training/test.tsv") == fair


def test_the_same_pairs_in_any_order_give_the_same_file(tmp_path):
    first = negprobe.augment(SMALL, pair="en-zh", out=tmp_path / "a.tsv")
    second = negprobe.augment(SMALL[::-1], pair="en-zh", out=tmp_path / "b.tsv")
    assert lines(first.file) == lines(second.file)


def test_into_english_nothing_is_typed(tmp_path):
    made = negprobe.augment([row[::-1] for row in SMALL], pair="zh-en", out=tmp_path / "a.tsv")
    assert "typed" not in made.kinds
    assert all(
        language_of(source) == "zh" and target.isascii() for source, target in lines(made.file)
    )
    assert made.kinds["removed"] == sum("not" in english for english, _ in SMALL)


def test_the_limit_and_the_kinds_hold(tmp_path):
    made = negprobe.augment(SMALL, pair="en-zh", out=tmp_path / "a.tsv", kinds="removed", limit=100)
    assert 80 < len(lines(made.file)) <= 100
    assert set(made.kinds) == {"removed", "original", "ordinary"}


def test_a_draw_from_a_stream_keeps_the_lowest_keys():
    lowest = Lowest(3)
    for key in random.Random(0).sample(range(1000), 1000):
        lowest.add(key, str(key))
    assert lowest.items() == [(0, "0"), (1, "1"), (2, "2")]


def test_a_check_gets_more_of_its_weakest_kind_and_none_of_its_sentences(
    tmp_path, table_translator
):
    english, _ = next(row for row in SMALL if "not" in row[0])
    sides = [english.upper(), english.replace("do not ", "").upper()]
    items = pd.DataFrame([[*sides, "typed"]], columns=["negative", "affirmative", "phenomenon"])
    model = table_translator({}, "我喜欢。")
    folder = negprobe.check(items, pair="en-zh", model=model, judge="rules").save(tmp_path / "c")
    plain = negprobe.augment(SMALL, pair="en-zh", out=tmp_path / "a.tsv")
    made = negprobe.augment(SMALL, pair="en-zh", out=tmp_path / "b.tsv", check=folder)
    assert made.favoured == ["typed"]
    assert made.kinds["typed"] > 1.8 * plain.kinds["typed"]
    assert english in set(plain.rows.source) - set(made.rows.source)
    with pytest.raises(NegprobeError, match="the check is of en-zh"):
        negprobe.augment(SMALL, pair="en-ja", out=tmp_path / "c.tsv", check=folder)


def test_the_command_counts_what_it_wrote_and_skipped(cli, tmp_path):
    file, out = tmp_path / "pairs.csv", tmp_path / "new" / "more.tsv"
    rows = ["ja,en", "彼は来なかった。,He didn't come.", "魚は嫌いだ。,I don't like fish."]
    file.write_text("\n".join(rows), encoding="utf-8-sig")
    outcome = cli("augment", "--pair", "en-ja", "--input", file, "--out", out)
    assert outcome.status == 0
    assert lines(out) == [("He didn't come.", "彼は来なかった。"), ("He came.", "彼は来た。")]
    assert "1  removed" in outcome.out
    assert "Of 2 pairs read, 1 gave no counterfactual" in outcome.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pair", "en-de"], "no rules for en-de"),
        (["--out", "pairs.tsv", "--overwrite"], "is the input"),
        (["--out", "old.tsv"], "exists"),
        (["--out", "old.tsv/more.tsv"], "can't write"),
        (["--out", "more.csv"], "ends in .tsv"),
        (["--kinds", "removed,typd"], "did you mean 'typed'"),
        (["--pair", "zh-en", "--kinds", "typed"], "unknown kind for zh-en"),
        (["--limit", "0"], "--limit is 0"),
        ([], "nothing to learn negation from"),
    ],
)
def test_a_mistake_is_one_line_and_harms_no_file(flags, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"pairs.tsv": "Is it you?\t是你吗？\n", "old.tsv": "kept"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    outcome = cli("augment", "--pair", "en-zh", "--input", "pairs.tsv", "--out", "more.tsv", *flags)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err
    assert {file.name: file.read_text(encoding="utf-8") for file in tmp_path.iterdir()} == files


def test_a_tested_sentence_with_no_letters_bars_nothing():
    assert not Exclusion(["?!"]).bars("He came, and left.")


def test_chinese_quotation_marks_are_kept(tmp_path):
    pairs = [(f"I do not say ‘{number}’.", f"我不说‘{number}’。") for number in range(30)]
    rows = negprobe.augment(pairs, pair="en-zh", out=tmp_path / "more.tsv").rows
    assert rows.target.str.contains("‘").all()
