"""Counting, a caller's own judge, and what `open_judge` refuses."""

import pytest

from negprobe import judging
from negprobe.errors import NegprobeError, NegprobeWarning
from negprobe.judging import open_judge
from negprobe.languages import Pair
from negprobe.protocols import Judgement

pytestmark = pytest.mark.quick

EN_DE = Pair("en", "de")


class Fixed:
    def __init__(self, answers):
        self.answers, self.seen = answers, []

    def judge(self, pairs):
        self.seen += pairs
        return self.answers


def test_counting_scores_the_worse_error_higher(line):
    lines = [
        line("He did not come, and he did not call us.", "Er kam, und er rief uns an."),
        line("He did not come.", "Er kam."),
        line("He did not come to the party.", "Er kam zur Feier."),
        line("He came.", "Er kam nicht."),
        line("He did not come or did not call.", "Er kam nicht, er rief an."),
        line("He came, but did not call.", "Er kam nicht, und rief nicht an."),
        line("He did not come.", "Er kam nicht."),
    ]
    with open_judge("rules", EN_DE) as judge:
        found = judge.judge(lines)
    scores = [judgement.score for judgement in found]
    assert scores == sorted(set(scores), reverse=True)
    assert scores[0] <= 1
    assert found[-1] == Judgement("kept", 0)
    assert judge.settings["judge"] == "rules"


def test_counting_needs_two_detectors(line):
    with (
        open_judge("rules", Pair("tr", "en")) as judge,
        pytest.raises(NegprobeError, match="none for 'tr'"),
    ):
        judge.judge([line("Gelmedi.", "He came.", "tr-en")])


def test_auto_counts_and_says_so_without_the_model(line, monkeypatch):
    monkeypatch.setattr(judging, "DEFAULT_MODEL", "nobody/absent")
    with (
        pytest.warns(NegprobeWarning, match="only cues are counted"),
        open_judge("auto", EN_DE) as judge,
    ):
        assert judge.judge([line("He did not come.", "Er kam.")])[0].verdict == "dropped"
    assert judge.settings["judge"] == "rules"
    with (
        pytest.raises(NegprobeError, match="could not be downloaded"),
        open_judge("auto", EN_DE, all_lines=True),
    ):
        pass


@pytest.mark.parametrize(
    ("choice", "options", "message"),
    [
        ("nobody/absent", {}, "could not be downloaded"),
        ("rules", {"all_lines": True}, "needs a model"),
        ("rules", {"device": "tpu"}, "unknown device"),
        (3, {}, "is not one"),
        (Fixed, {}, "is not one"),
    ],
)
def test_a_judge_that_cannot_serve_is_refused(choice, options, message):
    with pytest.raises(NegprobeError, match=message), open_judge(choice, EN_DE, **options):
        pass


def test_an_own_judge_reads_the_lines_with_a_cue(line):
    graded = Judgement("unsure", 0.3, (0, 2))
    own = Fixed(["reversed", graded])
    lines = [line("Not now.", "Jetzt."), line("Tea.", "Tee."), line("He refused.", "Er ging.")]
    with open_judge(own, EN_DE) as judge:
        assert judge.judge(lines) == [Judgement("reversed", 1), Judgement("none", 0), graded]
    assert own.seen == [("Not now.", "Jetzt."), ("He refused.", "Er ging.")]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([], "0 verdicts for 1 lines"),
        (None, "0 verdicts for 1 lines"),
        (["wrong"], "the verdict 'wrong'"),
        ([True], "the verdict True"),
        ([Judgement("kept", float("nan"))], "the score nan"),
        ([Judgement("kept", 0, (0, 99))], "the clause"),
    ],
)
def test_an_own_judges_answers_are_checked(line, answers, message):
    with open_judge(Fixed(answers), EN_DE) as judge, pytest.raises(NegprobeError, match=message):
        judge.judge([line("Not now.", "Jetzt.")])


def test_with_no_detector_every_line_is_read(line):
    lines, pair = [line("Gelmedi.", "Hän tuli.", "tr-fi")], Pair("tr", "fi")
    with open_judge(Fixed(["dropped"]), pair) as judge:
        assert judge.judge(lines)[0].verdict == "dropped"
