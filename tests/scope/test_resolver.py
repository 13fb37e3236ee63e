import itertools
import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe import NegprobeError
from negprobe.protocols import Cue
from negprobe.scope import load_resolver
from negprobe.scope.rule import LANGUAGES
from negprobe.scope.segmentation import segment

EXAMPLES = [
    (language, entry["example"])
    for language, lists in LANGUAGES.entries.items()
    for value in lists.values()
    for entry in (value if isinstance(value, list) else [value])
    if isinstance(entry, dict)
]
RULES = {language: load_resolver("rule", language) for language in ["en", "zh"]}


def bracketed(language, text, cues=None):
    (negations,) = RULES[language].resolve([text], cues and [cues])
    return [negation.bracketed(text) for negation in negations]


@pytest.mark.parametrize(("language", "example"), EXAMPLES)
def test_each_rule_gives_its_example(language, example):
    text = re.sub(r"[][{}]", "", example)
    # The detector takes the answer "No" for no negation, but a corpus does.
    cues = [Cue("No", 0, 2, "clausal")] if text.startswith("No,") else None
    assert bracketed(language, text, cues) == [example]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", []),
        (
            "en",
            ["[I do]{n't} [sing], and he never swims.", "I don't sing, and [he] {never} [swims]."],
        ),
        ("en", ["😀, [Mr. Li's dog  is] {NOT} [3.5 m long]!"]),
        ("en", ["[She spoke care]{less}ly."]),
        ("zh", ["[我]{不}[去]，他也没来。", "我不去，[他也]{没}[来]。"]),
        ("zh", ["所以[我們]{沒有} [iPhone 15]。"]),
    ],
)
def test_spans_are_places_in_the_text_as_given(language, expected):
    text = re.sub(r"[][{}]", "", expected[0]) if expected else "Not only tea."
    assert bracketed(language, text) == expected


def test_words_are_cut_as_in_the_english_corpus():
    words = segment('"I’m sure Mr. Li doesn’t know"—well-known', [], "en").sentence.words
    assert " ".join(words) == "`` I 'm sure Mr. Li does n't know '' -- well-known"


def test_given_cues_replace_the_detector_and_are_checked():
    text = "I hardly ever swim, not at all."
    cues = [Cue("hardly", 2, 8, "lexical"), Cue("not", 20, 23, "idiom")]
    ((negation,),) = RULES["en"].resolve([text], [cues])
    assert (negation.cue, negation.scope) == (((2, 8),), ((0, 1), (9, 18)))
    assert negation.covers(9, 13) and not negation.covers(24, 30)
    for wrong in [[[Cue("not", 0, 3, "clausal")]], [[Cue("", 99, 99, "clausal")]], []]:
        with pytest.raises(NegprobeError):
            RULES["en"].resolve([text], wrong)


PARTS = ["not", "don’t", "un", "kind", "less", "no one", "neither", "nor", "不", "没有", "无用"]
PARTS += [" ", " ", ",", "。", '"', "-", "'", "_", "\u0301", "\ud83d", "\u2028", "İ"]


@given(st.sampled_from(["en", "zh"]), st.lists(st.sampled_from(PARTS), max_size=10), st.data())
def test_spans_are_ordered_and_apart_for_any_text_and_cue(language, parts, data):
    text = "".join(parts) + "x"
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    kind = data.draw(st.sampled_from(["clausal", "affixal"]))
    cues = [Cue(text[start:end], start, end, kind)] if text[start:end].strip() else []
    (negations,) = RULES[language].resolve([text], [cues])
    assert len(negations) == len(cues)
    for negation in negations + RULES[language].resolve([text.replace("\ud83d", "")])[0]:
        spans = sorted([*negation.cue, *negation.scope])
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert all(a[1] <= b[0] for a, b in itertools.pairwise(spans))


def test_the_rule_imports_no_torch():
    code = """import sys, negprobe
assert negprobe.scope.load_resolver("rule", "en").resolve(["I do not."])[0]
assert not {"torch", "transformers", "pandas"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_predict_accounts_for_every_line(cli, tmp_path):
    (tmp_path / "in.txt").write_text("Yes.\n\nIt is not.\n")
    assert cli("scope predict --lang en --input in.txt").out == "1\tYes.\n2\t\n3\t[It is] {not}.\n"
    lines = cli("scope predict --lang en --input in.txt --json").out.splitlines()
    cue, scope = {"text": "not", "start": 6, "end": 9}, {"text": "It is", "start": 0, "end": 5}
    found = [json.loads(line)["negations"] for line in lines]
    assert found == [[], [], [{"cue": [cue], "scope": [scope]}]]


def test_predicting_for_a_corpus_gives_a_file_to_evaluate(cli, toy_file, tmp_path):
    (tmp_path / "out").write_text(cli("scope predict --lang en --corpus", toy_file).out)
    scores = json.loads(cli("scope evaluate --json --system out --gold", toy_file).out)
    assert (scores["cues"]["f1"], scores["scope_tokens"]["recall"]) == (100, 75)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict --lang ja --input in.txt", "choose from en, zh"),
        ("predict --lang en", "either --input"),
        ("predict --lang en --corpus in.txt --json", "are for --input"),
        ("predict --lang en --input in.txt --model nowhere", "not a scope model"),
        ("evaluate --gold in.txt --system in.txt", "in.txt, line 1"),
        ("train --input in.txt --out m --frozen", "--encoder"),
        ("train --input in.txt --out m --epochs 0", "1 or more"),
        ("train --input in.txt --out m --device tpu", "choose from auto"),
        ("crossval --data . --out m", "english_orig_conll.txt"),
        ("crossval --data . --out m --fold 6", "from 1 to 5"),
        ("crossval --data . --out m --train-on english", "unknown training set"),
    ],
)
def test_a_mistake_exits_2_with_one_line(cli, tmp_path, command, message):
    (tmp_path / "in.txt").write_text("It is not.\n")
    outcome = cli(f"scope {command}")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err
    assert not (tmp_path / "m").exists()
