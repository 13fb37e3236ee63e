"""Faults planted in a real translator must be stopped, and never make it look better."""

import random
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import pytest

import negprobe
from negprobe.reading.inputs import SAMPLE
from negprobe.translators.catalogue import builtin_models

pytestmark = [
    pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning"),
    pytest.mark.xdist_group("planted"),
]

SENTENCES = random.Random(0).sample(SAMPLE.read_text(encoding="utf-8").splitlines()[:400], 60)
OPTIONS = {"perturb": ["shuffle", "remove"], "pair": "en-ja"}
GATE = "--fail-over shuffle:negation_lost=+0.02"


def builtin(sentences):
    return [
        one.text for one in negprobe.translate(sentences, pair="en-ja", model="builtin", beam=1)
    ]


def chance(text):
    return zlib.crc32(text.encode()) / 2**32


def deaf_to_half(sentences):
    """Ignores "not" in half of the sentences, wherever it has been moved to."""

    def heard(text):
        letters = "".join(sorted(filter(str.isalpha, text)))
        return " ".join(text.replace("not", "").split()) if chance(letters) < 0.5 else text

    return builtin([heard(text) for text in sentences])


def spoilt(rubbish, share):
    def model(sentences):
        pairs = zip(sentences, builtin(sentences), strict=True)
        return [rubbish(source) if chance(source) < share else text for source, text in pairs]

    return model


@pytest.fixture(scope="module")
def healthy():
    return negprobe.run(SENTENCES, model=builtin, **OPTIONS)


@pytest.fixture(scope="module")
def baseline(healthy, tmp_path_factory):
    return healthy.save(tmp_path_factory.mktemp("planted") / "old")


def test_the_gate_passes_the_same_system(cli, baseline):
    assert cli(f"compare {GATE}", baseline, baseline).status == 0


def test_a_system_that_ignores_not_fails_the_gate_and_is_not_called_better(cli, baseline):
    broken = negprobe.run(SENTENCES, model=deaf_to_half, **OPTIONS)
    outcome = cli(f"compare {GATE}", baseline, broken.save("new"))
    assert outcome.status == 1
    assert "deaf_to_half: original_dropped rose significantly" in outcome.err
    assert outcome.out.startswith("original_dropped: deaf_to_half is significantly worse")
    gaps = negprobe.compare([baseline, broken]).differences
    lost = gaps.query("perturbation == 'shuffle' and metric == 'negation_lost'").iloc[0]
    assert lost.n == lost.n_against
    assert lost.high > 0


def test_one_answer_to_everything_is_saved_without_rates_and_fails(cli, baseline, monkeypatch):
    system = SimpleNamespace(translate=lambda sentences: ["わかりません。"] * len(sentences))
    monkeypatch.setitem(sys.modules, "stubborn", system)
    Path("in.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    outcome = cli(
        "run --perturb shuffle --pair en-ja --input in.txt --model stubborn:translate --out new"
    )
    assert outcome.status == 1
    assert "rows are degenerate" in outcome.out
    assert "-> わかりません。" in outcome.out
    assert "%" not in outcome.out
    page = Path("new/report.html").read_text(encoding="utf-8")
    assert "There are no rates" in page
    assert "95% interval" not in page

    outcome = cli(f"compare {GATE}", baseline, "new")
    assert outcome.status == 1
    assert "100.0% of the rows can't be judged" in outcome.err
    assert outcome.out.startswith("stubborn:translate: There are no rates")


@pytest.mark.parametrize(
    ("rubbish", "status"),
    [
        (lambda _: "#VALUE!", "wrong_language"),
        (lambda _: "Error: rate limit exceeded", "wrong_language"),
        (lambda source: source, "wrong_language"),
        (lambda _: "彼はだけだけだけだけだけだけだけだけ", "degenerate"),
        (lambda _: "わかりません。", "degenerate"),
    ],
)
def test_rubbish_in_a_fifth_of_the_lines_enters_no_rate(healthy, rubbish, status):
    rows = negprobe.run(SENTENCES, model=spoilt(rubbish, 0.2), **OPTIONS).rows
    is_planted = (rows.original.map(chance) < 0.2) | (rows.source.map(chance) < 0.2)
    was_usable = healthy.rows.status == "ok"
    assert set(rows.status[is_planted & was_usable]) == {status}
    assert rows[is_planted].polarity_changed.isna().all()
    assert rows[~is_planted].equals(healthy.rows[~is_planted])


def test_every_gate_fails_when_over_a_tenth_of_the_rows_are_rubbish(cli, baseline, monkeypatch):
    monkeypatch.setitem(sys.modules, "flaky", SimpleNamespace(go=spoilt(lambda _: "#VALUE!", 0.2)))
    Path("in.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    run = "run --perturb shuffle --pair en-ja --input in.txt --model flaky:go --out new"
    for outcome in [cli(f"{run} --fail-over affected=1"), cli(f"compare {GATE}", baseline, "new")]:
        assert outcome.status == 1
        assert "of the rows can't be judged" in outcome.err
    assert cli("compare", baseline, "new").status == 0


def test_the_few_usable_rows_of_an_unusable_run_give_no_rates(tmp_path):
    run = negprobe.run(SENTENCES, model=spoilt(lambda _: "#VALUE!", 0.5), **OPTIONS)
    assert (run.rows.status == "ok").any()
    for one in [run, negprobe.load(run.save(tmp_path / "run"))]:
        assert one.is_unusable
        assert one.rates.rate.isna().all()
        assert one.untouched.empty


def test_a_model_with_the_wrong_vocabulary_has_no_rates(model_copy):
    other = builtin_models()["en-zh"] / "vocab.json"
    (model_copy / "vocab.json").write_bytes(other.read_bytes())
    run = negprobe.run(SENTENCES, perturb="remove", pair="en-ja", model=model_copy, beam=1)
    assert run.is_unusable
