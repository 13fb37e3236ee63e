"""One table, or one figure, over several runs or checks."""

import io
import itertools
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import negprobe
from negprobe.checks.items import CheckItem, ItemSet

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

NOUNS = {"tea": "茶", "milk": "牛奶", "water": "水", "wine": "酒"}


def chinese(deaf_to=()):
    """Make a translator that drops the negation of the sentences with certain words."""

    def translate(text):
        is_negated = ("not" in text or "never" in text) and not any(map(text.count, deaf_to))
        return f"我{'不' * is_negated}喝{next(NOUNS[noun] for noun in NOUNS if noun in text)}。"

    return lambda texts: [translate(text) for text in texts]


@pytest.fixture(scope="module")
def runs():
    sentences = [f"I do not drink {noun}." for noun in NOUNS]
    return [
        negprobe.run(sentences, perturb=names, pair="en-zh", model=model, label=label)
        for names, model, label in [
            (["remove", "shuffle"], chinese(), "Base"),
            (["remove"], chinese(["tea"]), "R&D_2"),
        ]
    ]


@pytest.fixture(scope="module")
def checks():
    sides = {"not": "I do not drink", "never": "I never drink"}
    items = [
        CheckItem(number, f"{sides[name]} {noun}.", f"I drink {noun}.", (name,))
        for number, (name, noun) in enumerate(itertools.product(sides, NOUNS))
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("negprobe.api.check.built_in_suite", lambda _: ItemSet("drinks", items, 8))
        return [
            negprobe.check(pair="en-zh", model=model, label=label, judge="rules")
            for model, label in [(chinese(), "Old"), (chinese(["never drink tea"]), "New")]
        ]


def cells(markdown):
    header, _, *rows = markdown.splitlines()
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in [header, *rows]]


def test_runs_stand_side_by_side_under_readable_headings(runs):
    # These are Wilson's intervals for 0, 1, 3 and 4 of 4.
    metrics = ["original_dropped", "remove:polarity_changed"]
    assert negprobe.table(runs, metrics, format="latex").splitlines()[2:6] == [
        r"\% (95\% interval) & n & Base & R\&D\_2 \\",
        r"\midrule",
        r"Untouched negation dropped $\downarrow$ & 4 & 0.0 (0.0--49.0) & 25.0 (4.6--69.9) \\",
        r"Polarity changed after deleting the cue & 4 & 100.0 (51.0--100.0) & 75.0 (30.1--95.4) \\",
    ]


def test_a_bare_metric_covers_each_perturbation_and_each_rate_has_its_own_n(runs):
    header, remove, shuffle = cells(negprobe.table(runs, "negation_lost", labels=["A", "B"]))
    assert header[1:] == ["A", "n", "B", "n"]
    assert remove[2::2] == ["4", "3"]
    assert shuffle[0] == "Negation lost after moving the cue"
    assert shuffle[3:] == ["–", ""]


def test_csv_has_the_unrounded_rates_and_no_formula(runs):
    text = negprobe.table(runs, "remove:negation_lost", labels=["=1+1", "B"], format="csv")
    frame = pd.read_csv(io.StringIO(text))
    assert list(frame.label) == ["'=1+1", "B"]
    rates = runs[1].rates.query("perturbation == 'remove' and metric == 'negation_lost'")
    assert frame.iloc[1, 1:].to_dict() == pytest.approx(rates.iloc[0].drop("distance").to_dict())


def test_an_unusable_run_has_no_rates_and_its_warning_is_repeated(runs):
    broken = negprobe.run(
        ["I do not go."], perturb="remove", pair="en-zh", model=lambda texts: [""] * len(texts)
    )
    with pytest.warns(negprobe.NegprobeWarning, match="^Broken: "):
        text = negprobe.table([runs[0], broken], "remove:affected", labels=["Base", "Broken"])
    assert cells(text)[2] == ["Broken", "", "–"]


def test_runs_that_count_a_metric_differently_get_a_warning(runs):
    older = Path(__file__).parents[1] / "fixtures" / "run-format-2"
    with pytest.warns(negprobe.NegprobeWarning, match="count polarity_changed differently"):
        text = negprobe.table([runs[0], older], "npi:polarity_changed")
    assert cells(text)[0][2] == "Polarity changed (npi)"


def test_checks_give_their_score_errors_phenomena_and_weakest(checks):
    header, *rows = cells(negprobe.table(checks, ["score", "errors", "phenomena", "weakest"]))
    assert header[1:] == ["n", "Old", "New"]
    assert [(row[0], row[1], row[3].split()[0]) for row in rows] == [
        ("Score ↑", "8", "87.5"),
        ("Dropped ↓", "8", "12.5"),
        ("Invented ↓", "8", "0.0"),
        ("Unusable ↓", "8", "0.0"),
        ("Score: not ↑", "4", "100.0"),
        ("Score: never ↑", "4", "75.0"),
        ("Weakest phenomena", "", "never"),
    ]


def test_many_checks_run_down_the_page(checks):
    header, *rows = cells(negprobe.table(checks * 2, "never:dropped", labels=list("ABCD")))
    assert header[1:] == ["n", "Dropped: never ↓"]
    assert rows[3] == ["D", "4", "25.0 (4.6–69.9)"]


def test_checks_are_drawn_by_phenomenon_or_as_bars(checks):
    ax = negprobe.plot(checks, ax=Figure().subplots(), labels=["_A", "B"])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_A", "B"]
    assert [text.get_text() for text in ax.get_yticklabels()] == ["all items", "never", "not"]
    for metric, heights in [("errors", [0, 0.125, 0, 0, 0, 0]), ("weakest", [1, 0.75])]:
        ax = negprobe.plot(checks, metric, ax=Figure().subplots())
        assert [bar.get_height() for bar in ax.patches] == heights
    assert [text.get_text() for text in ax.texts] == ["100.0%", "n=4", "75.0%", "n=4"]


def test_the_commands_take_runs_or_checks_but_not_both(runs, checks, cli):
    runs[0].save("run")
    checks[1].save("check")
    printed = cli("report run run --metric remove:affected --label A --label B --format latex").out
    assert printed == negprobe.table(
        [runs[0]] * 2, "remove:affected", labels=["A", "B"], format="latex"
    )
    assert cli("report check --table failures").out == checks[1].export("failures")
    assert cli("report check --label Renamed").status == 0
    assert "Renamed" in Path("check/report.html").read_text(encoding="utf-8")
    assert cli("plot check --metric never:errors").out.split() == [
        "check/never-errors.png",
        "check/never-errors.pdf",
    ]
    for command, message in [
        ("report run check", "number 1 is a run and number 2 is a check"),
        ("plot check run", "number 2 is a run and number 1 is a check"),
        ("report check --metric score --out check/summary.md", "a check's own files"),
        ("report check --metric affected", "unknown metric of a check 'affected'"),
        ("report run --metric shufle:affected", "did you mean 'shuffle'"),
        ("report run run --table rates", "give --metric"),
        ("plot check --by length", "are for runs"),
    ]:
        outcome = cli(command)
        assert (outcome.status, message in outcome.err) == (2, True), outcome.err
