"""What the reports say, and the exported tables. test_report_browser.py uses the pages."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import negprobe
import negprobe_perturbations
from negprobe.checks.ranking import rank_checks
from negprobe.protocols import Status
from negprobe.reporting import tables as exports
from negprobe.reporting.check_html import check_report_html, ranking_html
from negprobe.reporting.html import report_html
from negprobe.reporting.reasons import describe_reason
from negprobe.reporting.tables import Table

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

FIXTURES = Path(__file__).parents[1] / "fixtures"
SENTENCES = [f"Tom{n} did not go." for n in range(31)]


def system(sentences):
    return [f"我{'不' * (' not ' in text)}去{text.count('Tom7 ')}" for text in sentences]


@pytest.fixture(scope="module")
def run():
    return negprobe.run(SENTENCES, perturb=["shuffle", "remove"], pair="en-zh", model=system)


def texts(page, selector):
    found = BeautifulSoup(page, "lxml").select(selector)
    return [" ".join(element.get_text(" ").split()) for element in found]


def test_the_verdict_is_the_error_and_the_weakness_is_the_change_that_was_not_called_for():
    def model(sentences):
        """Always drops the negation of Tom1, and adds one to Tom2, Tom3 and Tom4."""
        negated = [
            "Tom1 " not in text and bool(re.search("not|Tom[234] ", text)) for text in sentences
        ]
        return [
            f"我{'不' * one}去{text[3:5]}" for one, text in zip(negated, sentences, strict=True)
        ]

    run = negprobe.run(SENTENCES[:10], perturb=["shuffle", "remove"], pair="en-zh", model=model)
    for page in [report_html(run, {}), run._repr_html_()]:
        verdict, weakness = texts(page, ".card")
        assert "10.0% of the untouched negated sentences lose their negation" in verdict
        assert "error, so lower is better: 1 of 10 sentences" in verdict
        assert "Tom1 did not go. → 我去1" in verdict
        assert "After deleting the cue, the translation is still negated in 33.3%" in weakness
        assert "3 of 9 sentences" in weakness
        assert "Tom2 did go. → 我 不 去2" in weakness


def test_each_rate_has_its_meaning_direction_and_sentences(run):
    rows = texts(report_html(run, {}), ".rates tr")
    moved, deleted = (row for row in rows if row.startswith("Negation lost (negation_lost)"))
    assert "The variant's translation is no longer negated." in moved
    assert moved.endswith("62 of 93 rows, from 31 sentences Change: lower is better")
    assert deleted.endswith("100.0% 89.0% to 100.0% 31 of 31 sentences Change: higher is better")
    (near,) = (row for row in rows if row.startswith("1 word"))
    rate = run.rates.query("metric == 'negation_lost' and distance == 1").iloc[0]
    assert near.endswith(
        f"{rate.rate:.1%} {rate.low:.1%} to {rate.high:.1%} 31 of 62 rows, from 31 sentences"
    )


def test_skipped_lines_are_explained_in_words_and_quoted():
    lines = ["I like tea.", "", *SENTENCES[:8], "x" * 6000]
    run = negprobe.run(
        lines, perturb=["remove", "npi"], pair="en-zh", model=system, limit=7, seed=3
    )
    page = report_html(run, {})
    (left_out,) = (row for row in texts(page, ".reasons tr") if row.startswith("--limit left"))
    line = run.counts["skipped_examples"]["not_drawn"][0]
    assert line["line"] not in set(run.rows.sentence_id)
    assert f"Line {line['line']}" in left_out
    assert "npi has no sentence to probe" in page
    assert not re.search("not_drawn|no_npi", page)
    run = negprobe.run(lines, perturb="remove", pair="en-zh", model=system)
    reasons = texts(report_html(run, {}), ".reasons tr")
    assert texts(run._repr_html_(), ".reasons tr") == reasons
    assert reasons[1:] == [
        "The sentence has no negation remove: 1 line Line 1: I like tea.",
        "The line is blank remove: 1 line Line 2",
        f"The sentence is too long remove: 1 line Line 11: {'x' * 200}…",
    ]


def test_every_built_in_reason_has_words_and_a_plugins_own_is_spelt_out():
    files = Path(negprobe_perturbations.__file__).parent.rglob("*.py")
    calls = re.findall(r"Skip\((.*?)\)", "".join(file.read_text("utf-8") for file in files))
    codes = {*re.findall(r'"([a-z_]+)"', " ".join(calls)), *Status.__args__}
    assert len(codes) > 25
    assert [code for code in codes if describe_reason(code) == code.replace("_", " ")] == []
    assert describe_reason("no_main_verb") == "no main verb"


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("run-format-*")), ids=lambda one: one.name)
def test_a_run_of_an_earlier_release_gets_a_verdict(folder):
    verdict, _ = texts(report_html(negprobe.load(folder), {}), ".card")
    assert "of the untouched negated sentences" in verdict


def test_a_checks_first_cards_hold_its_score_gate_and_worst_weakness():
    def model(sentences):
        return [f"我{'不' * (' not ' in text)}去<b>{sum(map(ord, text))}号" for text in sentences]

    check = negprobe.check(
        pair="en-zh", model=model, limit=32, fail_under=[0.9, "not=0.5"], judge="rules"
    )
    example = check.examples(check.weakest[0]).iloc[0]
    for page in [check_report_html(check, b""), check._repr_html_()]:
        verdict, weakness, *_ = texts(page, ".card")
        assert f"Score: {check.score.rate:.1%}" in verdict
        assert f"Gate failed: the score is {check.score.rate:.2%}, under 90.00%." in verdict
        assert weakness.startswith(f"Worst weakness {check.weakest[0]} (")
        assert example.affirmative_translation in weakness
        assert "<b>" not in page


def test_a_ranking_shows_itself_in_a_notebook_with_users_text_as_text():
    def keeping(cue):
        def model(sentences):
            return [f"我{'不' * (cue in text)}去{sum(map(ord, text))}号" for text in sentences]

        return negprobe.check(
            pair="en-zh", model=model, limit=32, label=f"<b>{cue.strip()}", judge="rules"
        )

    page = ranking_html(rank_checks((keeping(" not "), keeping(" never ")), ["-0.02"]))
    assert texts(page, "p")[-1].startswith("Gate FAILED: <b>never: the score fell")
    assert texts(page, "table")[0].startswith("rank check score 95% interval 1 <b>not")
    assert any(text.startswith("Broke in <b>never") for text in texts(page, "h4"))
    assert "<b>" not in page


def test_a_saved_run_cannot_make_the_report_import_a_module(run):
    assert "Findings" in report_html(
        replace(run, settings=run.settings | {"detector": "no:such"}), {}
    )


def test_the_command_exports_tables_and_spares_the_runs_own_files(run, cli):
    run.save("run")
    assert (
        "| remove | affected | 31 | 100.0% | 89.0% to 100.0% |"
        in cli("report run --table rates").out
    )
    assert cli("report run --table distances --out a/table.tex").status == 0
    with open("a/table.tex", encoding="utf-8") as file:  # noqa: PTH123
        assert r"shuffle & no\_cue & 1 & 62 & " in file.read()
    assert "own files" in cli("report run --table rates --out run/rates.csv").err
    assert "did you mean 'length'" in cli("report run --table lenght").err
    assert cli("report run --rows 10 --out small.html").out == "small.html\n"


def table_of(text):
    return Table("", pd.DataFrame({"text": [text]}), ("text",), lambda row: (row["text"],), 1)


TEXT = st.text(st.sampled_from("ab 不_*`|\\<>&[]()!~$%#{}^=+-@;,\"'\n\t"), max_size=12)


@given(TEXT)
def test_markdown_shows_any_text_as_it_is(text):
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(exports.markdown(table_of(text)))
    )
    _, cell = (token for token in tokens if token.type == "inline")
    assert {child.type for child in cell.children} <= {"text"}
    assert "".join(child.content for child in cell.children) == " ".join(text.split())


@given(TEXT)
def test_latex_is_given_no_command_or_special_character(text):
    line = exports.latex(table_of(text)).split("\n")[4].removesuffix(r" \\")
    plain = re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[][*]\}", "", line)
    assert not set(plain) & set("\\&%$#_{}^~<>|[]*")


@given(TEXT)
def test_no_cell_of_a_csv_is_a_formula_in_any_locale(text):
    written = exports.spreadsheet_csv(pd.DataFrame({"n": [1], "text": [text]}))
    for delimiter in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(written), delimiter=delimiter) for cell in row
        ]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert list(csv.reader(io.StringIO(written)))[1][1].replace("'", "") == text.replace("'", "")
