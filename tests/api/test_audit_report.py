"""Several systems, their rates, the gate, the saved folder and the reading of long files."""

import json
from functools import partial
from pathlib import Path

import pytest
from sacrebleu.metrics import BLEU, CHRF
from scipy import stats

import negprobe
from negprobe import NegprobeError
from negprobe.audits import rates
from negprobe.protocols import Judgement
from negprobe.reading import limits

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

# The first 20 sources are negated, the next 20 are not, and the last has no word.
SOURCE = [f"Room {n} is {'not ' * (n < 20)}open." for n in range(40)] + ["---"]
RIGHT = [f"Raum {n} ist {'nicht ' * (n < 20)}offen." for n in range(40)] + ["---"]
AUDIT = "audit --judge rules --pair en-de"


def dropping(count):
    return [line.replace("nicht ", "") for line in RIGHT[:count]] + RIGHT[count:]


def audit(translation, **more):
    return negprobe.audit(SOURCE, translation, **{"pair": "en-de", "judge": "rules", **more})


def write(**files):
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def test_each_system_has_its_rate_and_wilsons_interval_on_the_same_lines():
    table = audit({"bad": dropping(15), "good": dropping(1), "fair": dropping(3)}).rates
    assert table[["rank", "system", "errors", "n", "negated_n"]].to_numpy().tolist() == [
        [1, "good", 1, 40, 20],
        [1, "fair", 3, 40, 20],
        [3, "bad", 15, 40, 20],
    ]
    for row in table.itertuples():
        wilson = stats.binomtest(row.errors, 40).proportion_ci(method="wilson")
        assert (row.rate, row.low, row.high) == pytest.approx((row.errors / 40, *wilson))
        assert row.negated_rate == row.errors / 20


def test_a_difference_is_real_only_if_the_adjusted_test_says_so():
    result = audit({"good": dropping(1), "fair": dropping(3), "bad": dropping(15)})
    gaps = result.differences.set_index(["system", "against"])
    assert gaps.is_real.to_dict() == {
        ("fair", "good"): False,
        ("bad", "good"): True,
        ("bad", "fair"): True,
    }
    gap = gaps.loc["bad", "good"]
    assert (gap.only_system, gap.only_against) == (14, 0)
    assert (gap.difference, gap.p_adjusted) == pytest.approx((14 / 40, 3 * 2 / 2**14))
    assert 0 < gap.low < gap.difference < gap.high
    assert "Of the 3 differences, 2 are real" in repr(result)


@pytest.mark.parametrize("rubbish", ["", "...", "Error 500: Internal Server Error"])
@pytest.mark.parametrize("places", [range(3), range(30, 33), range(40)])
def test_no_system_gains_by_giving_rubbish(rubbish, places):
    honest = dropping(3)
    spoilt = [rubbish if place in places else line for place, line in enumerate(honest)]
    result = audit({"honest": honest, "spoilt": spoilt}, fail_over=0.05)
    table = result.rates.set_index("system")
    assert list(table.n) == [40, 40]
    assert table.errors.to_dict() == {"honest": 3, "spoilt": len({0, 1, 2, *places})}
    assert not any(gate.passed for gate in result.gates)


def test_grouping_the_lines_of_a_long_text_keeps_its_rates(monkeypatch):
    systems = {"good": dropping(1), "bad": dropping(15)}
    whole = audit(systems)
    wanted = list(whole.rates.rate), whole.differences.difference[0], whole.differences.p[0]
    monkeypatch.setattr(rates, "_MOST_UNITS", 15)
    grouped = audit(systems)
    gap = grouped.differences.iloc[0]
    assert (list(grouped.rates.rate), gap.difference, gap.p) == wanted
    assert (grouped.rates.low < grouped.rates.rate).all()


@pytest.mark.parametrize(("bound", "status"), [("0.1", 0), ("10%", 0), ("0.09", 1), ("0", 1)])
def test_the_gate_exits_after_the_lines_and_files_are_written(cli, bound, status):
    write(source=SOURCE, mine=dropping(4))
    outcome = cli(f"{AUDIT} --source source --translation mine --out out --fail-over {bound}")
    assert outcome.status == status
    assert outcome.out == Path("out/lines.jsonl").read_text("utf-8")
    assert len(outcome.out.splitlines()) == 41
    assert ("failed: the error rate is 10.00%, over" in outcome.err) == bool(status)
    saved = json.loads(Path("out/audit.json").read_bytes())
    assert (saved["rates"][0]["rate"], saved["gates"][0]["passed"]) == (0.1, not status)
    assert "judge:rules" in saved["signature"] and saved["signature"] in outcome.err
    assert "Flagged: 4 of 40 lines" in Path("out/summary.md").read_text("utf-8")


def test_a_gate_fails_when_nothing_was_measured(tmp_path):
    result = negprobe.audit(["---"], ["---"], pair="en-de", judge="rules", fail_over=1)
    assert not result.passed and "no error rate" in repr(result)
    saved = json.loads((result.save(tmp_path / "out") / "audit.json").read_bytes())
    assert saved["rates"][0]["rate"] is None


def test_a_saved_audit_is_replaced_only_on_request(cli):
    write(source=SOURCE, old=dropping(4), new=RIGHT)
    command = f"{AUDIT} --source source --out out --translation"
    assert cli(f"{command} old").status == 0
    refused = cli(f"{command} new")
    assert (refused.status, refused.out) == (2, "") and "--overwrite" in refused.err
    assert cli(f"{command} new --overwrite").status == 0
    assert json.loads(Path("out/audit.json").read_bytes())["rates"][0]["errors"] == 0


def test_systems_are_named_by_label_file_or_column(cli):
    Path("b").mkdir()
    write(**{"source": SOURCE, "out": RIGHT, "b/out": dropping(2), "third": RIGHT})
    write(
        **{"all.tsv": ["en\tA\tB", *map("\t".join, zip(SOURCE, RIGHT, dropping(2), strict=True))]}
    )
    files = "--source source --translation out --translation b/out"
    for flags, names in [
        (f"{files} --translation third", ["out", "b/out", "third"]),
        (f"{files} --label old --label new", ["old", "new"]),
        ("--input all.tsv --columns en,A,B", ["A", "B"]),
    ]:
        lines = list(map(json.loads, cli(f"{AUDIT} {flags}").out.splitlines()))
        assert [line["system"] for line in lines] == names * 41
        dropped = [(line["system"], line["line"]) for line in lines if line["verdict"] == "dropped"]
        assert dropped == [(names[1], 1), (names[1], 2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"translation": {}}, "at least one system"),
        ({"translation": {"a": RIGHT, "b": RIGHT[:5]}}, "b has 5 lines"),
        ({"translation": {"a": RIGHT, "b": RIGHT}, "label": "x"}, "must be 2"),
        ({"translation": {"a": RIGHT, "b": RIGHT}, "label": ["x", "x"]}, "called 'x'"),
        ({"translation": RIGHT, "fail_over": 2}, "give a rate"),
        ({"translation": RIGHT, "fail_over": "dropped=0.1"}, "give a rate"),
        ({"translation": RIGHT, "pair": "en-fi"}, "no detector for the language 'fi'"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(NegprobeError, match=message):
        audit(**arguments)


def test_blocks_give_what_the_whole_text_gives(monkeypatch):
    systems = {"good": dropping(1), "bad": dropping(15)}
    whole, steps = audit(systems), []
    monkeypatch.setattr(limits, "BLOCK_ITEMS", 7)
    parts = audit(systems, reference=RIGHT, progress=lambda *step: steps.append(step[1:]))
    assert parts.lines.equals(whole.lines) and parts.rates.equals(whole.rates)
    assert parts.suspects.equals(whole.lines.loc[whole.suspects.index])
    assert steps == sorted(steps) and (steps[0], steps[-1]) == ((0, 41), (41, 41))
    row = parts.quality.set_index(["system", "sentences"]).loc["bad", "negated"]
    texts = dropping(15)[:20], [RIGHT[:20]]
    assert (row.chrf, row.bleu) == (
        CHRF().corpus_score(*texts).score,
        BLEU().corpus_score(*texts).score,
    )


def test_the_result_of_a_long_text_keeps_only_a_few_numbers_for_each_line(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_ITEMS", 20)
    store = audit(RIGHT).store
    assert len(store.measures) == 41 and isinstance(store._rows, limits.SentenceSpool)
    assert store.measures.memory_usage(index=False).sum() < 41 * 20 + 1000


def test_the_result_shows_itself_in_a_notebook():
    shown = audit({"<b>mine</b>": dropping(2), "yours": RIGHT})._repr_html_()
    assert "&lt;b&gt;mine&lt;/b&gt;" in shown and "<b>" not in shown
    assert "on the same 40 lines" in shown and "<mark>not</mark>" in shown


class Reading:
    """This judge answers by the room's number, and remembers what it was asked."""

    def __init__(self, answers):
        self.answers, self.asked = answers, []

    def judge(self, pairs):
        self.asked += pairs
        return [self.answers.get(SOURCE.index(source), "kept") for source, _ in pairs]


def test_own_judge_orders_the_suspects_by_its_score():
    judge = Reading(
        {
            0: Judgement("dropped", 0.6),
            1: Judgement("rephrased", 0.1),
            2: Judgement("reversed", 0.9, (7, 18), (7, 22)),
            3: Judgement("added", 0.7),
        }
    )
    result = audit(RIGHT, judge=judge)
    assert list(result.suspects.verdict) == ["reversed", "added", "dropped"]
    assert result.rates.errors[0] == 3
    assert "Room 2 ⟦is not open⟧." in repr(result) and "Raum 2 ⟦ist nicht offen⟧." in repr(result)


def test_own_judge_is_asked_once_and_never_about_rubbish():
    judge = Reading({})
    audit({"a": RIGHT, "b": ["", "#VALUE!", *RIGHT[2:]]}, judge=judge)
    assert judge.asked == list(zip(SOURCE, RIGHT, strict=True))[:20]


def test_own_judge_that_is_often_unsure_fails_the_gate():
    result = audit(RIGHT, judge=Reading(dict.fromkeys(range(5), "unsure")), fail_over=0.5)
    assert result.rates.rate[0] == 0 and not result.passed


def test_own_judge_needs_no_detector(tmp_path):
    class Doubting:
        def judge(self, pairs):
            return ["dropped" for _ in pairs]

    sources, translations = ["Hän ei tullut.", "Sataa."], ["He came.", ""]
    finnish = partial(negprobe.audit, sources, translations, pair="fi-en", judge=Doubting())
    result = finnish(all_lines=True, reference=["He did not.", "Rain."])
    fields = ["verdict", "source_count", "source_cues", "translation_count"]
    assert result.lines[fields].to_numpy().tolist() == [
        ["dropped", None, None, 0],
        ["unusable", None, None, 0],
    ]
    assert list(result.quality.sentences) == ["all"]
    assert "Error rate: 100.0%" in (result.save(tmp_path / "a") / "report.html").read_text("utf-8")
