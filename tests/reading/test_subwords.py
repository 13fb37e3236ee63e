"""Subword marks are joined in any language. The sentences here are model-written."""

import subprocess
import sys

import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.reading.tokenised import detokenised

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")


@pytest.mark.parametrize(
    ("language", "tokens", "text"),
    [
        ("en", "The not@@ ice was here .", "The notice was here."),
        ("en", "She does@@ n't li@@ ve he@@ re.", "She doesn't live here."),
        ("en", "I don &apos;t like well @-@ kno@@ wn tea .", "I don't like well-known tea."),
        ("en", "Tell @@@ t@@ om not to .", "Tell @tom not to."),
        ("en", "It was not@@ ed by some@@", "It was noted by some"),
        ("en", "▁The ▁not ice ▁was ▁here .", "The notice was here."),
        ("en", "▁She ▁doesn ' t ▁live ▁here .", "She doesn't live here."),
        ("en", "▁She ▁does ▁n ' t ▁live ▁here ▁.", "She doesn't live here."),
        ("en", ">>deu<< ▁No body ▁came .", ">>deu<< Nobody came."),
        ("de", "Die Nicht@@ e kommt , oder nicht .", "Die Nichte kommt, oder nicht."),
        ("fr", "Ce n&apos; est pas un pas@@ sage .", "Ce n'est pas un passage."),
        ("ru", "▁Не бо ▁не ▁ синее .", "Небо не синее."),
        ("zh", "他 非@@ 常 喜欢 茶 。", "他非常喜欢茶。"),
        ("ja", "▁ 私は 行 か ない 。", "私は行かない。"),
        ("ja", "私 は 行@@ か な@@ い 。", "私は行かない。"),
    ],
)
def test_subwords_are_joined(language, tokens, text):
    assert list(detokenised([tokens], language)) == [text]


@pytest.mark.parametrize("language", ["en", "de", "zh"])
@pytest.mark.parametrize(
    "line",
    [
        "@@ -1,3 +1,4 @@ def not_found():",
        "@@@ -1,2 -1,2 +1,3 @@@ not merged",
        "Do not write to tom@@example.org again.",
        "Dear @@name@@ we have not heard from you.",
        "SELECT @@version does not work.",
        "Do not type @@ here.",
        "I am not sure@@",
        "▁▂▃▅ Sales did not fall.",
        "I do ▁▁▁ like tea.",
        "The sign ▁ is not an underscore.",
    ],
)
def test_an_ordinary_line_with_those_characters_is_left_alone(language, line):
    assert list(detokenised([line], language)) == [line]


def test_marks_are_joined_wherever_in_a_file_they_first_appear():
    lines = [*["Er ist hier."] * 6000, "Die Nicht@@ e kommt."]
    assert list(detokenised(lines, "de")) == [*lines[:-1], "Die Nichte kommt."]


def test_spaces_in_chinese_stay_unless_the_text_has_subword_marks():
    lines = ["不 我要去 真的", "好 我们 走吧"]
    assert list(detokenised(lines, "zh")) == lines
    assert list(detokenised(["我 不 去 。", "我 喜@@ 欢 茶 。"], "zh")) == [
        "我不去。",
        "我喜欢茶。",
    ]


def test_a_piece_of_a_word_is_no_cue_unless_tokens_are_kept():
    line = "The not@@ ice was here ."
    with pytest.warns(NegprobeWarning, match="--keep-tokens"):
        [joined] = negprobe.detect([line], lang="en")
    assert not joined.negated
    with pytest.raises(NegprobeError, match="no negated sentence"):
        negprobe.perturb([line], perturb="shuffle")
    assert negprobe.detect([line], lang="en", keep_tokens=True)[0].text == line


def test_audit_joins_both_sides():
    result = negprobe.audit(
        ["The not@@ ice came ."], ["▁Die ▁Nicht e ▁kam ."], pair="en-de", judge="rules"
    )
    assert result.lines.loc[0, ["source_count", "translation_count"]].tolist() == [0, 0]


def test_sacremoses_is_not_imported_for_text_that_does_not_need_it():
    program = (
        "import sys; from negprobe.reading.tokenised import detokenised;"
        "list(detokenised(['Er ist nicht hier.', '▁Er ▁kam .'], 'de'));"
        "list(detokenised(['The not@@ ice came .'], 'en'));"
        "print('sacremoses' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_a_translators_subwords_are_joined_before_they_are_judged_or_scored():
    def model(sentences):
        return [
            "Er ist ni@@ cht hier." if "not" in text else "Er ist hi@@ er." for text in sentences
        ]

    options = {"pair": "en-de", "model": model}
    (row,) = negprobe.run(["He is not here."], perturb="remove", **options).rows.itertuples()
    assert (row.original_translation, row.polarity_changed) == ("Er ist nicht hier.", True)
    for keep in [False, True]:
        result = negprobe.evaluate(["He is not here."], model(["not"]), keep_tokens=keep, **options)
        assert result.chrf == 100
