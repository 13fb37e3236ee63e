"""The noise floor of translators that may answer differently when they are asked again."""

import json
import random
import shlex
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeWarning
from negprobe.protocols import ModelInfo, Translation

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

SENTENCES = [f"We did not buy {n} eggs." for n in range(100, 400)]
SCRIPT = """
import pathlib, random, sys
lines = sys.stdin.readlines()
print(len(lines), file=open("log", "a"))
if pathlib.Path("broken").exists() and all("did not buy" in line for line in lines):
    sys.exit("the key SECRET has run out")
for line in lines:
    print(f"我们{'不' * ('not' in line)}{random.choice(sys.argv[1])}{line.split()[-2]}个鸡蛋。")
"""


def chinese(text, verb="买", is_negated=None):
    is_negated = "not" in text if is_negated is None else is_negated
    number = sum(map(ord, text.replace("not ", "").replace(" not", "").lower()))
    return f"我们{'不' * is_negated}{verb}{''.join(filter(str.isdigit, text)) or number}个鸡蛋。"


def chooser():
    chance = random.Random(0)
    return lambda texts: [chinese(text, chance.choice("买要")) for text in texts]


def second_thoughts(change):
    """Make a translator that gives `change(text)`, if that is not None, when it is asked again."""
    asked = Counter()

    def translate(texts):
        asked.update(texts)
        again = [change(text) if asked[text] > 1 else None for text in texts]
        return [
            chinese(text) if new is None else new for text, new in zip(texts, again, strict=True)
        ]

    translate.asked = asked
    return translate


def run(model=None, sentences=SENTENCES, perturb="remove", **options):
    return negprobe.run(sentences, perturb=perturb, pair="en-zh", model=model, **options)


def floors(result, perturbation="remove"):
    table = result.noise_floor
    return table[table.distance.isna() & (table.perturbation == perturbation)].set_index("metric")


def command(verbs):
    return shlex.join([sys.executable, "-c", SCRIPT, verbs])


@pytest.fixture(scope="module")
def noisy():
    with pytest.warns(NegprobeWarning, match="of 200 translations when it was asked again"):
        return run(chooser(), perturb=["shuffle", "remove"])


def test_a_choice_between_two_paraphrases_has_a_floor_of_a_half(noisy):
    rates = noisy.rates.query("perturbation == 'shuffle' and distance.isna()").set_index("metric")
    affected = rates.loc["affected"]
    assert affected.floor_low < 0.5 < affected.floor_high < affected.floor_low + 0.15
    assert affected.floor_low < affected.rate < affected.floor_high
    assert rates.floor["polarity_changed"] == 0
    assert pd.isna(rates.floor["no_cue"])


def test_the_floor_is_shown_saved_and_drawn(noisy, tmp_path):
    figure = f"{floors(noisy).rate['affected']:.1%}"
    saved = negprobe.load(noisy.save(tmp_path))
    pd.testing.assert_frame_equal(saved.noise_floor, noisy.noise_floor)
    assert saved.warnings == noisy.warnings != ()
    assert "floor_high" in pd.read_csv(tmp_path / "rates.csv")
    report = (tmp_path / "report.html").read_text("utf-8")
    steady = run(lambda texts: list(map(chinese, texts)))
    views = [repr(saved), saved.export(), saved.export("length"), saved._repr_html_(), report]
    views += [repr(negprobe.compare([steady, saved])), negprobe.table([saved], "remove:affected")]
    for view in views:
        assert figure in view or f"{figure[:-1]} (" in view
        assert "noise floor" in view.lower()

    curve = saved.noise_floor.query("perturbation == 'shuffle' and metric == 'affected'").dropna()
    for name, heights in [("shuffle", curve.rate), ("remove", [floors(saved).rate.iloc[0]] * 2)]:
        ax = saved.plot("affected", perturbation=name)
        (dotted,) = (line for line in ax.lines if line.get_linestyle() == ":")
        assert list(dotted.get_ydata()) == list(heights)
        assert "Noise floor" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_floor_has_the_weights_and_denominators_of_its_rate():
    short, long = "We did not buy 1.", "We did not buy 2 eggs at the shop."
    double, empty = "We did not buy 3 and did not sell.", "We did not buy 4."
    again = {long: chinese(long, is_negated=False), double: chinese(double, "要"), empty: ""}
    result = run(second_thoughts(again.get), [short, long, double, empty], "shuffle")
    rows, found = result.rows.original.value_counts(), floors(result, "shuffle")
    assert found.rate["affected"] == (rows[long] + rows[double]) / (rows.sum() - rows[empty])
    assert found.rate["polarity_changed"] == rows[long] / (rows[long] + rows[short])
    assert found.rate["negation_lost"] == found.rate["polarity_changed"]
    assert "in no noise floor: 1 of 4" in repr(result)
    assert not result.with_rows(result.rows[result.rows.original == short]).is_noisy
    assert "Rates" in repr(result.with_rows(result.rows[result.rows.original == empty]))


def test_the_sample_is_seeded_and_serves_a_rare_perturbation_too():
    def asked_twice(seed):
        model = second_thoughts(lambda _: None)
        rare = [f"We did not buy {n} eggs at all." for n in range(5)]
        result = run(model, SENTENCES + rare, ["remove", "npi"], seed=seed)
        assert (floors(result).n["affected"], floors(result, "npi").n["affected"]) == (200, 5)
        return {text for text, times in model.asked.items() if times == 2}

    assert asked_twice(1) == asked_twice(1) != asked_twice(2)
    assert 200 <= len(asked_twice(1)) <= 205


def test_a_deterministic_command_has_a_floor_of_zero_in_one_line(cli):
    result = run(command=command("买"), sentences=SENTENCES[:20])
    assert set(floors(result).rate) == {0}
    assert not result.warnings
    assert "floor" not in result.rates
    lines = [line for line in repr(result).splitlines() if "floor" in line]
    assert lines == ["Noise floor: 0 of 20 translations changed when asked again"]
    assert ":" not in [line.get_linestyle() for line in result.plot().lines]


def test_resuming_keeps_the_second_asking_and_survives_its_failure(cli, empty_cache):
    options = {"command": command("买要"), "sentences": SENTENCES[:40]}
    Path("broken").touch()
    with pytest.warns(NegprobeWarning, match="floor could not be measured.*has run out"):
        failed = negprobe.load(run(**options).save("failed"))
    assert failed.rates.n.max() == 40
    assert failed.noise_floor.empty
    assert "Noise floor: not measured, since the translator failed" in repr(failed)
    assert "SECRET" not in Path("failed/run.json").read_text("utf-8")
    Path("broken").unlink()
    mended, repeated = (run(**options, resume=True) for _ in range(2))
    assert mended.is_noisy
    assert repeated.repeats == mended.repeats != run(**options).repeats
    assert Path("log").read_text().split() == ["80", "40", "40", "80", "40"]


def test_only_a_translator_that_may_vary_is_asked_twice(real_run):
    class Plugin:
        def __init__(self, **declared):
            self.info = ModelInfo("plugin", **declared)

        def translate(self, texts):
            return [Translation(chinese(text)) for text in texts]

    few = SENTENCES[:3]
    assert real_run.repeats is None
    assert run(Plugin(deterministic=True), few).repeats is None
    assert run(Plugin(deterministic=False), few).repeats
    assert run(Plugin(), few).repeats
    assert run(lambda texts: [""] * len(texts), few).repeats is None
    sources = [*few, *(text.replace("not ", "") for text in few)]
    sources += negprobe.perturb(few, perturb="remove").source.tolist()
    files = run(None, few, sources=sources, translations=list(map(chinese, sources)))
    assert "a file of translations can't be asked again" in repr(files)


def test_a_check_says_how_many_outcomes_flip(tmp_path):
    items = pd.DataFrame({"negative": SENTENCES[:20]})
    items["affirmative"] = items.negative.str.replace("not ", "")
    again = {text: chinese(text, is_negated=False) for text in SENTENCES[:5]}
    again |= {text: chinese(text, "要") for text in SENTENCES[5:8]}

    def check(change):
        return negprobe.check(items, pair="en-zh", model=second_thoughts(change), judge="rules")

    with pytest.warns(NegprobeWarning, match="5 of 20 items passed once and failed once"):
        saved = negprobe.load(check(again.get).save(tmp_path))
    assert saved.score.rate == 1
    assert saved.counts["flips"] == {"sample": 20, "reworded": 8, "broke": 5, "mended": 0}
    assert json.loads(json.dumps(saved.as_dict()))["noise_floor"]["rate"] == 0.25
    steady, failed = check(lambda _: None), check(lambda _: 1 / 0)
    views = [(tmp_path / name).read_text("utf-8") for name in ["report.html", "summary.md"]]
    for view in [*views, repr(saved), repr(negprobe.compare([steady, saved]))]:
        assert "reworded 8 of 20 items, and 25.0%" in view
    assert (steady.noise_floor.rate, steady.warnings) == (0, ())
    assert "noise_floor" not in steady.as_dict()
    assert (failed.score.rate, failed.noise_floor) == (1, None)
    assert "the translator failed" in repr(failed)


def test_the_report_calls_no_rate_a_weakness_that_chance_explains(tmp_path):
    chance = random.Random(1)

    def careless(texts):
        return [chinese(text, is_negated=chance.random() > 0.1) for text in texts]

    page = run(careless, perturb="shuffle").save(tmp_path / "run") / "report.html"
    assert "No perturbation changed polarity more than chance does." in page.read_text("utf-8")
