"""The report in real headless Chromium, and the exported tables."""

import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import negprobe
from negprobe.reporting import tables as exports
from negprobe.reporting.html import report_html
from negprobe.reporting.tables import Table

HOSTILE = "</script><img src=x onerror=document.title='hacked'><!--"
SENTENCES = [f"Tom{n} did not go." for n in range(30)] + [f"😀 I did not type {HOSTILE}"]
HELPERS = """
const texts = (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent);
function choose(id, value) {
  document.getElementById(id).value = value;
  document.getElementById(id).dispatchEvent(new Event("input", {bubbles: true}));
  return texts("#shown")[0];
}
"""


def system(sentences):
    return [
        f"😀我{'不' * (' not ' in text)}去{HOSTILE * ('type' in text)}{text.count('Tom7 ')}"
        for text in sentences
    ]


@pytest.fixture(scope="module")
def run():
    return negprobe.run(SENTENCES, perturb=["shuffle", "remove"], pair="en-zh", model=system)


@pytest.fixture
def browse(tmp_path):
    """Open a page, run a script in it as a user's hand would, and give back what it returns."""
    browser = next(filter(None, map(shutil.which, ["google-chrome", "chromium"])), None)
    if not browser:
        pytest.skip("Chromium is not installed")

    def open_and_run(page, script):
        answer = f"JSON.stringify((() => {{{HELPERS}{script}}})())"
        probe = f"<script>document.body.replaceChildren('ANSWER' + {answer})</script>"
        (tmp_path / "page.html").write_text(page + probe, encoding="utf-8")
        flags = "--headless --disable-gpu --no-first-run --disable-background-networking"
        flags += " --disable-component-update --disable-sync --disable-quic --dump-dom"
        flags += " --no-sandbox" * (os.geteuid() == 0)
        command = [browser, *flags.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
        command += [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "page.html").as_uri()]
        shown = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
        return json.loads(html.unescape(re.search(r"<body>ANSWER(.*?)\s*</body>", shown, re.S)[1]))

    return open_and_run


def test_examples_are_searched_filtered_paged_and_marked_and_stay_text(run, browse, tmp_path):
    page = (run.save(tmp_path / "run") / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", page)
    seen = browse(
        page,
        """
        const seen = {first: texts("#shown")[0], sample: texts("#sample")};
        document.getElementById("next").click();
        seen.second = texts("#shown")[0];
        seen.english = choose("search", "TOM7 ");
        seen.chinese = choose("search", "不去1");
        seen.nothing = choose("search", "(.*");
        choose("search", "");
        seen.lost = choose("outcome", "negation lost");
        choose("perturbation", "remove");
        choose("search", "onerror");
        seen.cells = texts("#examples tbody td");
        for (const tag of ["mark", "del", "ins"]) seen[tag] = texts("#examples " + tag);
        seen.images = [...document.images].map((image) => image.alt);
        seen.title = document.title;
        seen.findings = texts("#findings li");
        return seen;
        """,
    )
    total, lost = len(run.rows), run.rows.negation_lost.sum()
    assert (seen["first"], seen["second"]) == (f"1–50 of {total}", f"51–100 of {total}")
    assert (seen["english"], seen["chinese"]) == ("1–4 of 4", "1–4 of 4")
    assert (seen["nothing"], seen["sample"]) == ("No row matches", [])
    assert seen["lost"].endswith(f"of {lost}")
    assert seen["cells"][1:4] == [SENTENCES[-1], f"😀我不去{HOSTILE}0", "negated"]
    assert seen["mark"] == ["not", "不"]
    assert ([text.strip() for text in seen["del"]], seen["ins"]) == (["not", "不"], [])
    assert seen["images"] == ["Translations affected", "Polarity changed"]
    assert "hacked" not in seen["title"]
    assert seen["findings"][1].startswith("Deleting the cue changed the translation in 100.0%")


def test_a_large_run_shows_a_sample_and_says_so(run, browse):
    large = run.with_rows(pd.concat([run.rows] * 800, ignore_index=True))
    page = report_html(large, {})
    assert len(large.rows) > 100_000
    assert len(page) < 500_000
    sample, removals, drawn = browse(
        page,
        'return [texts("#sample")[0], choose("perturbation", "remove"), texts("tbody .original")];',
    )
    assert f"sample of 1,000 of the {len(large.rows):,} rows" in sample
    assert (removals, len(drawn)) == ("1–50 of 500", 50)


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
