from dataclasses import replace
from xml.etree import ElementTree

import pytest
from scipy import stats

import negprobe
from benchmarks.check.ceiling import translated_items
from negprobe import NegprobeError, NegprobeWarning


@pytest.fixture(scope="module")
def old(checked, deaf):
    return checked(deaf(slice(10)), label="old")


@pytest.fixture(scope="module")
def new(checked, deaf):
    """It mends 4 of the old one's items, and breaks 30."""
    return checked(deaf(slice(4, 40)), label="new")


def test_checks_are_ranked_and_only_real_differences_part_them(checked, deaf, old, new):
    alike = checked(deaf(slice(1, 12)), label="alike")
    result = negprobe.compare([new, old, alike])
    assert result.ranking[["check", "rank"]].to_numpy().tolist() == [
        ["old", 1],
        ["alike", 1],
        ["new", 3],
    ]
    assert result.differences.is_real.tolist() == [True, True, False]
    assert result.differences.p_adjusted.min() == pytest.approx(3 * result.differences.p.min())


def test_the_test_is_mcnemars_and_the_changes_are_listed(old, new):
    result = negprobe.compare([old, new])
    [gap] = result.differences.to_dict("records")
    assert (gap["broke"], gap["mended"]) == (30, 4)
    assert gap["low"] < gap["difference"] == pytest.approx(-26 / 200)
    assert gap["p"] == pytest.approx(stats.binomtest(4, 34).pvalue)
    assert result.changes.change.value_counts().to_dict() == {"broke": 30, "mended": 4}
    assert "Broke in new, against old: 30 items" in repr(result)
    assert "really worse" in result._repr_html_()


def test_a_check_does_not_differ_from_itself(old):
    result = negprobe.compare([old, old], fail_under="-0")
    assert (result.differences.p.item(), len(result.changes), result.passed) == (1, 0, True)
    assert "may be chance" in repr(result)


def test_items_are_paired_by_their_text(checked, deaf, old):
    items = translated_items().iloc[::-1].head(150)
    with pytest.warns(NegprobeWarning) as caught:
        result = negprobe.compare([old, checked(deaf(slice(10)), items)])
    assert any("share 150 items" in str(warning.message) for warning in caught)
    assert (result.differences.n.item(), len(result.changes)) == (150, 0)


@pytest.mark.parametrize(
    ("bound", "passed"),
    [(-0.02, False), ("-12.9%", False), ("-0.13", True), ("0.9", False), ("long=-0.0", True)],
)
def test_a_gate_bounds_the_fall_or_the_score(old, new, bound, passed):
    assert negprobe.compare([old, new], fail_under=bound).passed == passed


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_a_fall_cannot_be_hidden_by_checking_few_items(checked, old):
    few = checked(limit=16)
    assert not negprobe.compare([old, few], fail_under=-0.02).passed
    items = translated_items()
    with pytest.raises(NegprobeError, match="share no item"):
        negprobe.compare([checked(items=items[:20]), checked(items=items[20:40])])


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_a_fall_cannot_be_hidden_by_another_judge(old):
    judged = replace(old, settings=old.settings | {"judge": "a model", "judge_weights": "abc"})
    alone = replace(judged, settings=judged.settings | {"detector": None})
    for checks in [[old, judged], [judged, old], [judged, alone]]:
        gates = negprobe.compare(checks, fail_under=[-0.02, 0.5]).gates
        assert [gate.passed for gate in gates] == [True, True, False]
        assert negprobe.compare(checks, fail_under=0.5).passed
        with pytest.warns(NegprobeWarning, match="judged in different ways"):
            negprobe.table(checks)
    assert negprobe.compare([judged, judged], fail_under=-0.02).passed


def test_an_item_that_the_judge_failed_is_listed_as_misplaced(right):
    rows = right.rows.assign(ruling="")
    rows.loc[0, ["outcome", "faulty_side", "ruling"]] = ["dropped", "negative", "misplaced"]
    judged = replace(right, rows=rows)
    for checks in [[right, judged], [judged, right]]:
        assert "[negation misplaced, by the judge]" in repr(negprobe.compare(checks))


def test_the_command_writes_its_files_before_its_gate_fails(cli, old, new, tmp_path):
    folders = [old.save("old"), new.save("new")]
    outcome = cli("compare --fail-under -0.02 --label A --label B", *folders)
    assert outcome.status == 1
    assert "failed: B: the score fell by 13.00 points, and may fall by 2.00" in outcome.err
    assert "Mended in B, against A: 4 items" in outcome.out
    junit = ElementTree.parse(tmp_path / "comparison" / "junit.xml").getroot()
    assert junit.attrib["failures"] == "1"
    assert "really worse" in (tmp_path / "comparison" / "summary.md").read_text("utf-8")
    assert cli("compare --out back --fail-under -0.02 new old").status == 0
    assert "runs; checks take" in cli("compare old new --fail-over affected=0.1").err
    assert "holds a check" in cli("compare old new --out old").err


def test_a_check_and_a_run_are_not_compared(old, real_run):
    with pytest.raises(NegprobeError, match="only runs or only checks"):
        negprobe.compare([old, real_run])
    with pytest.raises(NegprobeError, match="is for checks"):
        negprobe.compare([real_run, real_run], fail_under=-0.02)
