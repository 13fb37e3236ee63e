"""The model judge in a check: its rules with scripted answers, and the real model once."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import negprobe
from negprobe import judging
from negprobe.checks.rereading import reread
from negprobe.errors import NegprobeError, NegprobeWarning
from negprobe.judging.inference import Answer
from negprobe.protocols import silent

YES, NO, NEITHER = Answer(0.99, 0.0), Answer(0.0, 0.99), Answer(0.01, 0.01)
RIGHT = [YES, NO, NO, YES]


class Scripted:
    """Answers for the negative translation and then the affirmative, against each source."""

    def __init__(self, answers):
        questions = [(text, side) for text in ["nein", "ja"] for side in ["It is not.", "It is."]]
        self.answers, self.asked = dict(zip(questions, answers, strict=True)), []

    def ask(self, questions, task, progress):
        self.asked += questions
        return {question: self.answers.get(question, NEITHER) for question in questions}


def row(outcome="passed", **changed):
    return {
        "negative": "It is not.",
        "affirmative": "It is.",
        "negative_translation": "nein",
        "affirmative_translation": "ja",
        "negative_status": "ok",
        "affirmative_status": "ok",
        "phenomena": "not",
        "other_negations": 0,
        "outcome": outcome,
        "faulty_side": {"dropped": "negative", "invented": "affirmative"}.get(outcome, ""),
    } | changed


def judged(given, answers, counted=True):
    [found] = reread(pd.DataFrame([given]), Scripted(answers), "en", counted, silent).itertuples()
    return f"{found.outcome} {found.faulty_side} {found.ruling}".split()


@pytest.mark.parametrize("outcome", ["dropped", "invented"])
def test_a_failure_is_cleared_only_if_all_four_answers_are_right(outcome):
    assert judged(row(outcome), RIGHT) == ["passed", "rephrased"]
    for place in range(4):
        for doubt in [NEITHER, None, {YES: NO, NO: YES}[RIGHT[place]]]:
            assert judged(row(outcome), [*RIGHT[:place], doubt, *RIGHT[place + 1 :]])[0] == outcome


def test_a_failure_that_the_questions_cannot_settle_is_never_cleared():
    assert judged(row("dropped", other_negations=1), RIGHT)[0] == "dropped"
    assert judged(row("dropped", phenomena="never,npi"), RIGHT)[0] == "dropped"
    for counted in [True, False]:
        assert judged(row("unusable"), RIGHT, counted) == ["unusable"]


@pytest.mark.parametrize(
    ("translation", "outcome"),
    [("Es unsafe.", "dropped"), ("水はUnsafeです。", "dropped"), ("Es un peligro.", "passed")],
)
def test_a_cue_that_is_left_untranslated_is_no_rephrasing(translation, outcome):
    given = row("dropped", negative="It is unsafe.", negative_translation=translation)
    model = Scripted(RIGHT)
    questions = [
        (text, side) for text in [translation, "ja"] for side in ["It is unsafe.", "It is."]
    ]
    model.answers = dict(zip(questions, RIGHT, strict=True))
    assert reread(pd.DataFrame([given]), model, "en", True, silent).outcome.item() == outcome


@pytest.mark.parametrize(
    ("language", "source", "hypothesis"),
    [("en", "DO NOT GO", "Do not go"), ("ja", "このPCは動かない。", "このPCは動かない。")],
)
def test_only_a_sentence_in_capitals_is_put_in_lower_case(language, source, hypothesis):
    model = Scripted(RIGHT)
    reread(pd.DataFrame([row(negative=source)]), model, language, True, silent)
    assert model.asked == [("nein", hypothesis)]


def test_a_pass_fails_if_only_one_side_contradicts_its_source():
    assert judged(row(), RIGHT) == ["passed"]
    assert judged(row(), [NO, NO, NO, YES]) == ["dropped", "negative", "misplaced"]
    assert judged(row(), [NO, NO, NO, NO]) == ["passed"]
    two = row(other_negations=1)
    assert judged(two, [YES, NO, NO, NO]) == ["dropped", "affirmative", "misplaced"]


@pytest.mark.parametrize(
    ("changed", "answers", "expected"),
    [
        ({}, RIGHT, ["passed"]),
        ({}, [NO, YES, NO, YES], ["dropped", "negative"]),
        ({}, [YES, NO, YES, NO], ["invented", "affirmative"]),
        ({}, [YES, YES, YES, YES], ["dropped", "negative"]),
        ({}, [NEITHER, NO, NO, YES], ["dropped", "negative"]),
        ({}, [YES, NO, None, None], ["unusable", "affirmative"]),
        ({"affirmative_translation": "nein"}, RIGHT, ["invented", "affirmative"]),
        ({"phenomena": "free-npi"}, [YES, YES, YES, YES], ["passed"]),
        ({"phenomena": "free-npi"}, [NO, NO, YES, YES], ["invented", "negative"]),
    ],
)
def test_with_no_detector_each_translation_must_prefer_its_own_source(changed, answers, expected):
    assert judged(row(**changed), answers, counted=False) == expected


def test_a_long_sentence_is_cut_to_the_clause_that_differs():
    frame = (
        "When the inspectors came back on the last Friday in May, the pump was {}running, "
        "and the night shift had already gone home."
    )
    model = Scripted(RIGHT)
    rows = pd.DataFrame([row(negative=frame.format("not "), affirmative=frame.format(""))])
    reread(rows, model, "en", False, silent)
    hypotheses = {question.hypothesis for question in model.asked}
    assert hypotheses == {"the pump was not running,", "the pump was running,"}


def test_without_the_model_a_check_counts_or_else_stops_before_translating(monkeypatch):
    monkeypatch.setattr(judging, "DEFAULT_MODEL", "nobody/absent")
    with pytest.warns(NegprobeWarning, match="only cues are counted"):
        result = negprobe.check(pair="en-zh", model="builtin", limit=2)
    assert "|judge:rules|" in result.signature
    for judge, message in [("auto", "could not be downloaded"), ("rules", "detector")]:
        with pytest.raises(NegprobeError, match=message):
            negprobe.check(pair="en-ko", model=pytest.fail, limit=2, judge=judge)


CHECK = """
import json, sys
import pandas as pd
import negprobe

found = []
for pair, rows in json.load(sys.stdin).items():
    answers = {row[side]: row[side + 2] for row in rows for side in [0, 1]}
    items = pd.DataFrame([row[:2] for row in rows], columns=["negative", "affirmative"])
    check = negprobe.check(items, pair=pair, model=lambda texts: [answers[one] for one in texts])
    if check.settings["judge"] == "rules":
        break
    saved = negprobe.load(check.save(pair))
    found += (saved.rows.outcome + " " + saved.rows.ruling).str.strip().tolist()
print(json.dumps(found))
"""


def test_the_default_model_clears_fails_and_judges_alone(tmp_path):
    """The other tests keep the hub offline, so this one runs in a process of its own."""
    door = ["The door is not open.", "The door is open."]
    tea = ["I like tea, but I do not like milk.", "I like tea, but I like milk."]
    came = ["He did not come.", "He came."]
    cases = {
        "en-zh": [
            [*door, "门关着。", "门开着。"],
            [*tea, "我不喜欢茶，但我喜欢牛奶。", "我喜欢茶，但我喜欢牛奶。"],
            [*came, "他来过了。", "他来了。"],
        ],
        "en-ko": [
            [*door, "문이 열려 있지 않다.", "문이 열려 있다."],
            [*came, "그는 왔다.", "그가 왔다."],
        ],
    }
    result = subprocess.run(
        [sys.executable, "-c", CHECK],
        input=json.dumps(cases),
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
        env=os.environ | {"HF_HUB_OFFLINE": "0"},
    )
    assert result.returncode == 0, result.stderr
    if not (found := json.loads(result.stdout)):
        pytest.skip("the default model can't be downloaded")
    assert found == ["passed rephrased", "dropped misplaced", "dropped", "passed", "dropped"]
    assert Path(tmp_path, "en-ko", "report.html").exists()
