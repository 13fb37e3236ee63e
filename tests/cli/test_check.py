import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import negprobe
from negprobe import NegprobeError

CHECK = "check --judge rules --pair en-ja --model builtin --beam 1 --limit 48"
FIXTURE = Path(__file__).parents[1] / "fixtures" / "check-format-1"


@pytest.fixture(scope="module")
def result():
    return negprobe.check(pair="en-ja", model="builtin", beam=1, limit=48, judge="rules")


def test_the_terminal_python_and_the_saved_check_say_the_same(cli, result):
    outcome = cli(f"{CHECK} --out saved")
    assert outcome.status == 0
    assert outcome.out.startswith(repr(result))
    assert outcome.out.split("\n")[1].startswith(f"Score: {result.score.rate:.1%} (95% interval")
    assert len(result.weakest) == outcome.out.count("items pass") == 3
    saved = negprobe.load("saved")
    assert (repr(saved), saved.as_dict()) == (repr(result), result.as_dict())
    assert saved.rows.equals(result.rows)


def test_json_stands_alone_and_a_failed_gate_exits_1_after_saving(cli, result, tmp_path):
    weakest = result.weakest[0]
    outcome = cli(f"{CHECK} --json --out saved --fail-under 1% --fail-under {weakest}=0.99")
    printed = json.loads(outcome.out)
    assert list(printed) == ["score", "errors", "phenomena", "weakest", "signature"]
    assert list(printed["score"]) == ["rate", "low", "high", "n"]
    assert list(printed["errors"]) == ["dropped", "invented", "unusable"]
    assert [rate["n"] for rate in printed["phenomena"].values()] == [3] * 16
    assert outcome.status == 1
    assert f"failed: the score of {weakest} is" in outcome.err
    junit = ElementTree.parse(tmp_path / "saved" / "junit.xml").getroot()
    assert (junit.attrib["tests"], junit.attrib["failures"]) == ("17", "1")
    assert junit.find(".//failure/..").attrib["name"] == weakest
    assert "Gate FAILED" in (tmp_path / "saved" / "summary.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--fail-under 90", "give [PHENOMENON=]RATE"),
        ("--fail-under prohibtion=0.9", "did you mean 'prohibition'"),
        ("--fail-under -0.02", "needs negprobe compare"),
        ("--limit 0", "give a number from 1"),
        ("--judge no/body", "is not a folder and could not be downloaded"),
        ("--column text", "give one with --input"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_translated(cli, tmp_path, flags, message):
    outcome = cli(f"check --judge rules --pair en-ja --command false {flags}")
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert message in outcome.err


def test_a_system_elsewhere_gets_the_same_score(cli, result, tmp_path):
    assert cli("check --judge rules --pair en-ja --limit 48 --export sent.txt").status == 0
    answers = negprobe.translate(tmp_path / "sent.txt", pair="en-ja", model="builtin", beam=1)
    (tmp_path / "back.txt").write_text("".join(f"{one.text}\n" for one in answers), "utf-8")
    outcome = cli(
        "check --judge rules --pair en-ja --limit 48 --sources sent.txt --json",
        "--translations=back.txt",
    )
    assert json.loads(outcome.out)["phenomena"] == result.as_dict()["phenomena"]


def test_a_check_replaces_only_a_check_and_only_when_asked(result, real_run, tmp_path):
    run, check = real_run.save(tmp_path / "run"), result.save(tmp_path / "check")
    with pytest.raises(NegprobeError, match="holds a run"):
        result.save(run, overwrite=True)
    with pytest.raises(NegprobeError, match="holds a check"):
        real_run.save(check, overwrite=True)
    with pytest.raises(NegprobeError, match="--overwrite"):
        result.save(check)
    (check / "notes.txt").write_text("mine")
    result.with_label("again").save(check, overwrite=True)
    assert negprobe.load(check).settings["label"] == "again"
    assert (check / "notes.txt").read_text() == "mine"
    (check / "rows.parquet").write_bytes((run / "rows.parquet").read_bytes())
    with pytest.raises(NegprobeError, match="damaged"):
        negprobe.load(check)


def test_users_text_stays_text_in_the_files_for_ci(tmp_path):
    hostile = "<b>``` @all</b> \x1b[2J ]]>"
    check = negprobe.check(
        pair="en-de",
        limit=2,
        label=hostile,
        model=lambda texts: [f"Ja {hostile}"] * len(texts),
        judge="rules",
    )
    folder = check.save(tmp_path / "check")
    assert "<b>" in ElementTree.parse(folder / "junit.xml").find("testsuite").attrib["name"]
    markdown = (folder / "summary.md").read_text("utf-8")
    assert "\x1b" not in markdown
    assert all(line.startswith("    ") for line in markdown.split("\n") if "<b>" in line)


def test_a_check_of_format_1_opens_with_its_score():
    check = negprobe.load(FIXTURE)
    assert (check.score.rate, check.score.n) == (13 / 32, 32)
    assert check.weakest == ["pronoun", "without", "affix"]
    assert "Score" in check._repr_html_()
