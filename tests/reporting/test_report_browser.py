"""The reports of runs and checks, used in real headless Chromium."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pypdfium2
import pytest
from playwright.sync_api import sync_playwright

import negprobe
from negprobe.protocols import Judgement
from negprobe.reporting.audit_html import audit_report_html
from negprobe.reporting.check_html import check_report_html
from negprobe.reporting.html import report_html

pytestmark = [
    pytest.mark.xdist_group("chromium"),
    pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning"),
]

HOSTILE = "</script><img src=x onerror=document.title='hacked'><!--"
SENTENCES = [
    *(f"Tom{n} did not go home today." for n in range(30)),
    "Ann can't swim.",
    "Don't you know Bo?",
    "I like tea.",
    f"😀 I did not type {HOSTILE}",
]
PHONE = {"width": 390, "height": 844}
A4_TEXT_WIDTH = 680
"""In pixels, between the margins."""


def system(sentences):
    """Loses the negation of Tom7 always, and of every Tom1 when it comes before "did"."""

    def translate(text):
        is_lost = "Tom7 " in text or re.match(r"Tom1\d? not did", text)
        cue = "不" * (bool(re.search(r"\bnot\b", text)) and not is_lost)
        return f"😀我{cue}去{HOSTILE * ('type' in text)}{sum(map(ord, text)) % 997}号房间"

    return [translate(text) for text in sentences]


def careless(sentences):
    """Has a negation only for "not", so it passes a phenomenon such as `not` and fails `never`."""
    return [
        f"我{'不' * text.split().count('not')}去{sum(map(ord, text))}号房间" for text in sentences
    ]


@pytest.fixture(scope="module")
def run():
    perturb = ["shuffle", "shuffle-control", "remove"]
    return negprobe.run(SENTENCES, perturb=perturb, pair="en-zh", model=system)


@pytest.fixture(scope="module")
def check():
    return negprobe.check(pair="en-zh", model=careless, limit=96, fail_under=0.9, judge="rules")


@pytest.fixture(scope="module")
def reports(run, check, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    results = {"run": run, "check": check}
    return {name: one.save(folder / name) / "report.html" for name, one in results.items()}


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["google-chrome", "chromium"])), None)
    if not program:
        pytest.skip("Chromium is not installed")
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a saved report, or the text of one. An error in its script fails the test."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(report):
        if not isinstance(report, Path):
            text, report = report, tmp_path / "page.html"
            report.write_text(text, encoding="utf-8")
        page.goto(report.as_uri())
        return page

    yield open_page
    page.close()
    assert not errors


def texts(page, selector):
    return [text.strip() for text in page.locator(selector).all_text_contents()]


def counts(text):
    """Read the two numbers of "13 of 24 in the run"."""
    found = re.search(r"([\d,]+) of ([\d,]+) in the (?:run|check)", text)
    return tuple(int(number.replace(",", "")) for number in found.groups())


def shown(page):
    return counts(page.text_content("#shown"))


def totals(page, facet):
    """Give what each option of a filter says that the run or check has."""
    options = page.eval_on_selector_all(
        f"#{facet} option", "all => all.slice(1).map(one => [one.value, one.text])"
    )
    return {value: total for value, text in options if (total := counts(text)[1])}


@pytest.mark.parametrize("most", [None, 80])
def test_a_runs_filters_count_the_rows_of_the_run_also_in_a_sample(run, visit, most):
    page, rows = visit(report_html(run, {}, most)), run.rows
    assert shown(page) == (most or len(rows), len(rows))
    assert bool(texts(page, "#sample")) == bool(most)
    assert totals(page, "perturbation") == rows.perturbation.value_counts().to_dict()
    assert totals(page, "original") == {"negation dropped": rows.original_dropped.sum()}
    page.select_option("#perturbation", "shuffle")
    page.select_option("#outcome", "negation lost")
    lost = rows[(rows.perturbation == "shuffle") & rows.negation_lost]
    assert totals(page, "distance") == {"±1": 11, "-1": 11}
    assert list(lost.distance) == [-1] * 11
    page.select_option("#distance", "±1")
    assert shown(page) == (11, 11)
    assert page.locator("#examples tbody.failure").count() == 11
    page.select_option("#outcome", "")
    assert shown(page)[1] == ((rows.perturbation == "shuffle") & (rows.distance.abs() == 1)).sum()
    page.select_option("#perturbation", "remove")
    assert texts(page, "#shown") == ["Nothing in the run matches these filters."]


@pytest.mark.parametrize("most", [None, 90])
def test_a_checks_filters_count_its_items_and_failures_come_first(check, visit, most):
    page, rows = visit(check_report_html(check, b"", most)), check.rows
    failed = len(check.failures)
    assert shown(page) == (most or 96, 96)
    assert totals(page, "outcome") == {"failed": failed, **rows.outcome.value_counts()}
    assert totals(page, "domain") == rows.domain.value_counts().to_dict()
    assert totals(page, "phenomenon") == {name: score.n for name, score in check.phenomena.items()}
    assert 50 < failed < 70
    assert "passed" not in texts(page, "#examples .outcome")
    page.click("#verdict a >> nth=1")
    weakest = check.examples(check.weakest[0])
    assert shown(page) == (len(weakest), len(weakest))
    assert set(texts(page, "#examples tr:nth-child(2) td:first-child")) == set(weakest.negative)
    page.click("#clear")
    page.select_option("#phenomenon", "not")
    assert set(texts(page, "#examples mark")) == {"not", "不"}


def test_a_large_run_makes_a_small_page_in_which_every_filter_shows_rows(run, visit):
    large = run.with_rows(pd.concat([run.rows] * 280, ignore_index=True))
    text = report_html(large, {})
    assert len(large.rows) > 100_000
    assert len(text) < 500_000
    page = visit(text)
    assert f"holds 1,000 of the {len(large.rows):,} rows" in page.text_content("#sample")
    for option in texts(page, "#filters option:not([value=''])"):
        assert counts(option)[0] > 0


def test_rows_are_searched_paged_and_marked_and_stay_text(run, reports, visit):
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", reports["run"].read_text("utf-8"))
    page = visit(reports["run"])
    page.click("#next")
    assert page.text_content("#shown").endswith("Showing 51–100.")
    page.select_option("#perturbation", "remove")
    for query, found in [("TOM7 ", 1), ("不去<", 1), ("(.*", 0), ("onerror", 1)]:
        page.fill("#search", query)
        assert shown(page) == (found, 33)
    assert texts(page, "#examples td")[0] == SENTENCES[-1]
    assert HOSTILE in texts(page, "#examples td")[1]
    assert texts(page, "#examples mark") == ["not", "不"]
    assert texts(page, "#examples td:first-child :is(del, ins)") == ["not"]
    assert page.locator("img").count() == page.locator("figcaption").count() == 2
    assert "hacked" not in page.title()


def test_a_contraction_is_found_as_it_was_written(run, visit):
    page = visit(report_html(run, {}))
    page.select_option("#perturbation", "remove")
    for query, original in [("can’t", "Ann can not swim."), ("don't you", "Do you not know Bo?")]:
        page.fill("#search", query)
        assert texts(page, "#examples td")[::6] == [original]
    assert texts(page, "#examples q") == ["Don't you know Bo?"]
    page = visit(report_html(run.with_rows(run.rows.drop(columns="as_written")), {}))
    page.click("#clear")
    page.fill("#search", "can't swim")
    assert shown(page)[0] == (run.rows.original == "Ann can not swim.").sum()


@pytest.mark.parametrize(
    ("sentence", "pair", "cue"),
    [
        ("The cat did not see the dog, I hope.", "en-zh", "not"),
        ("他昨天没有去学校。", "zh-en", "没有"),
    ],
)
def test_the_moved_word_is_the_one_that_is_marked_at_every_distance(visit, sentence, pair, cue):
    answer = {"en-zh": "我不去", "zh-en": "He did not go."}[pair]
    run = negprobe.run(
        [sentence], perturb="shuffle", pair=pair, model=lambda all: [answer] * len(all)
    )
    assert {-1, 1} < set(run.rows.distance)
    page = visit(report_html(run, {}))
    assert texts(page, "#examples del") == texts(page, "#examples ins") == [cue] * len(run.rows)


def test_a_controls_moved_word_is_marked_by_the_direction_of_its_move(reports, visit):
    page = visit(reports["run"])
    page.select_option("#perturbation", "shuffle-control")
    for distance in [-1, 1]:
        page.select_option("#distance", str(distance))
        page.fill("#search", "Tom3 ")
        before, after = (text.split() for text in texts(page, "#examples td:first-child"))
        (moved,) = texts(page, "#examples td:first-child del")
        places = [[word.strip(".") for word in words].index(moved) for words in [before, after]]
        assert places[1] - places[0] == distance


@pytest.mark.parametrize(("kind", "outcome"), [("run", "negation lost"), ("check", "dropped")])
def test_after_back_the_filters_are_shown_and_applied(reports, visit, kind, outcome):
    page = visit(reports[kind])
    everything = shown(page)
    page.select_option("#outcome", outcome)
    page.fill("#search", "o")
    page.click(".subtitle a[href='#examples-heading']")
    before = texts(page, "#shown, #examples tbody")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#outcome"), page.input_value("#search")) == (outcome, "o")
    assert texts(page, "#shown, #examples tbody") == before
    assert shown(page) != everything


OUT_OF_VIEW = """() => [...document.querySelectorAll("body *")]
    .filter((one) => one.getBoundingClientRect().right > document.documentElement.clientWidth + 1
        || (one.matches("td, th") && one.scrollWidth > one.clientWidth + 1))
    .map((one) => one.textContent.slice(0, 40))"""
BROKEN_WORDS = """() => {
    const broken = [], range = new Range();
    const nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node; (node = nodes.nextNode()); ) {
        if (node.parentNode.matches("script, code")) continue;
        for (const word of node.data.matchAll(/[a-z]{2,}|[\\d.]+%/gi)) {
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


@pytest.mark.parametrize("kind", ["run", "check"])
@pytest.mark.parametrize("window", [PHONE, {"width": 1280, "height": 720}], ids=["phone", "wide"])
def test_the_verdict_is_on_the_first_screen_and_nothing_is_cut_or_broken(
    reports, visit, kind, window
):
    page = visit(reports[kind])
    page.set_viewport_size(window)
    assert texts(page, ".card h4")[:2] == ["Verdict", "Worst weakness"]
    example = page.locator(".card >> nth=1").locator(".line").last.bounding_box()
    assert example["y"] + example["height"] < window["height"]
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    assert page.evaluate(OUT_OF_VIEW) == page.evaluate(BROKEN_WORDS) == []


@pytest.mark.parametrize("kind", ["run", "check"])
def test_a_print_on_a4_has_every_cell_also_of_the_closed_sections(reports, visit, kind):
    page = visit(reports[kind])
    assert kind == "check" or page.locator("details:not([open]) td").count()
    printed = "".join(
        "".join(sheet.get_textpage().get_text_bounded().split())
        for sheet in pypdfium2.PdfDocument(page.pdf(format="A4"))
    )
    cells = ("".join(text.split()) for text in texts(page, ".rates td :is(span, small)"))
    assert [cell for cell in cells if cell not in printed] == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    assert page.evaluate(OUT_OF_VIEW) == page.evaluate(BROKEN_WORDS) == []


ROOMS = [f"😀 We came, but room {n} was not open." for n in range(30)]
RAEUME = [f"😀 Wir kamen, aber Raum {n} war nicht offen." for n in range(30)]


def test_an_audits_page_starts_with_its_verdict_and_filters_its_lines(visit, tmp_path):
    careless = [line.replace("nicht", HOSTILE) for line in RAEUME[:12]] + RAEUME[12:]
    systems = {"careful": RAEUME, HOSTILE: careless}
    audit = negprobe.audit(ROOMS, systems, pair="en-de", judge="rules", fail_over=0.1)
    page = visit(audit.save(tmp_path / "audit") / "report.html")
    verdict = page.locator(".card").first
    assert "on the same 30 lines go from 0.0% (careful) to 40.0%" in verdict.inner_text()
    assert "The difference is real" in verdict.inner_text()
    assert "Gate failed" in verdict.inner_text()
    assert page.title().startswith("negprobe audit") and page.locator("img").count() == 0
    verdict.get_by_text("More examples").click()
    assert page.locator("#examples tbody").count() == 12
    assert page.locator("#examples mark").all_inner_texts() == ["not"] * 12
    page.select_option("#system", "careful")
    assert page.inner_text("#shown") == "Nothing in the audit matches these filters."
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_an_audits_page_that_holds_few_lines_has_the_worst_and_some_of_each_kind(visit):
    careless = [line.replace("nicht ", "") for line in RAEUME[:25]] + RAEUME[25:]
    audit = negprobe.audit(ROOMS, careless, pair="en-de", judge="rules")
    page = visit(audit_report_html(audit, 22))
    assert "holds 27 of the 30 lines" in page.inner_text("#sample")
    headings = page.locator("#examples tbody th").all_inner_texts()
    assert headings[:22] == [f"Line {line}: dropped" for line in audit.suspects.line[:22]]


def test_own_judge_has_its_clause_marked_on_both_sides_of_an_audit(visit):
    class Pointing:
        def judge(self, pairs):
            return [
                Judgement("reversed", 0.9, *((text.index(",") + 2, len(text)) for text in pair))
                for pair in pairs
            ]

    # The clause lies beyond what a card quotes of a sentence.
    source, translation = f"{'-' * 300} {ROOMS[0]}", f"{'-' * 300} {RAEUME[0]}"
    audit = negprobe.audit([source], [translation], pair="en-de", judge=Pointing())
    page = visit(audit_report_html(audit))
    for place in [".card .line", "#examples"]:
        marked = "".join(page.locator(f"{place} u").all_text_contents())
        assert marked == "but room 0 was not open.aber Raum 0 war nicht offen."
        assert page.locator(f"{place} u mark").all_inner_texts() == ["not", "nicht"]
