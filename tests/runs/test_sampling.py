import zlib

import numpy as np
import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.analysis.rates import make_rates
from negprobe.runs import sampling

WORDS = ["a", "b", "c", "d", "e", "f", "g", "h"]
SENTENCES = [" ".join([f"S{n}", "is", "not", *WORDS[: 1 + n % 7]]) for n in range(6000)]
OPTIONS = {"perturb": "shuffle", "pair": "en-zh"}


def system(sentences):
    """Loses a cue the more often the further it is moved, and some sentences' far more often."""

    def chance(text):
        return zlib.crc32(text.encode()) / 2**32

    def translate(text):
        words = text.split()
        name = next(word for word in words if word.startswith("S"))
        risk = abs(words.index("not") - 2) / 5 * chance(name)
        return "我去" if chance(text) < risk else "我不去"

    return [translate(text) for text in sentences]


@pytest.fixture(scope="module")
def full():
    return negprobe.run(SENTENCES, model=system, **OPTIONS)


def test_each_point_is_as_narrow_as_asked_or_has_all_its_variants(full, tmp_path):
    seen = []
    model = lambda sentences: seen.extend(sentences) or system(sentences)  # noqa: E731
    run = negprobe.run(SENTENCES, model=model, margin=0.03, **OPTIONS)
    points = run.rates.merge(full.rates, on=["metric", "distance"]).dropna(subset="distance")
    is_narrow = points.high_x - points.low_x <= 0.06
    assert (is_narrow | (points.n_x == points.n_y)).all()
    assert not is_narrow.all()
    assert len(seen) - len(run.repeats["answers"]) == len(set(seen)) < len(full.rows) / 3
    assert "|margin:0.03|" in run.signature
    assert f"sample of {len(full.rows):,} variants" in repr(run)

    by_distance = run.rows.groupby(run.rows.distance.abs()).weight.sum()
    assert by_distance.tolist() == pytest.approx(full.rows.groupby(full.rows.distance.abs()).size())
    overall = run.rates.query("metric == 'affected'").rate.iloc[0]
    assert overall == pytest.approx(np.average(run.rows.affected, weights=run.rows.weight))
    assert abs(overall - full.rows.affected.mean()) < 0.02 < abs(overall - run.rows.affected.mean())
    assert len(run.rows.merge(full.rows)) == len(run.rows)
    pd.testing.assert_frame_equal(negprobe.load(run.save(tmp_path / "run")).rates, run.rates)


def test_intervals_cover_the_full_runs_rates_about_95_times_in_100(full):
    everything, frame = full.measures, sampling.Frame.of([full.rows])
    truth = make_rates(everything, full.definitions, ["affected"]).set_index("distance").rate
    covered = []
    for seed in range(60):
        weights = sampling.draw(frame, lambda mask: everything[mask], full.definitions, 0.08, seed)
        rates = make_rates(
            everything.assign(weight=weights)[weights > 0], full.definitions, ["affected"]
        )
        rates = rates.set_index("distance")
        covered.append((rates.low <= truth) & (truth <= rates.high))
    by_point = pd.concat(covered, axis=1).mean(axis=1)
    assert 0.93 < by_point.mean() < 0.985
    assert by_point.min() > 0.86


def test_a_small_design_is_run_whole():
    whole = negprobe.run(SENTENCES[:20], model=system, **OPTIONS)
    sampled = negprobe.run(SENTENCES[:20], model=system, margin=0.03, **OPTIONS)
    pd.testing.assert_frame_equal(sampled.rates, whole.rates)


@pytest.mark.parametrize("margin", [0, 3, -0.1, float("nan")])
def test_a_margin_must_be_a_small_share(margin):
    with pytest.raises(NegprobeError, match=r"as in 0\.03"):
        negprobe.run(SENTENCES, model=system, margin=margin, **OPTIONS)


def test_rows_made_in_parts_are_those_made_at_once(full, monkeypatch):
    for module in ["runs.spool", "runs.variants"]:
        monkeypatch.setattr(f"negprobe.{module}.PART_ROWS", 1000)
    seen = []
    model = lambda sentences: seen.extend(sentences) or system(sentences)  # noqa: E731
    run = negprobe.run(SENTENCES[:500] * 2, model=model, **OPTIONS)
    rates = run.rates
    assert len(seen) - len(run.repeats["answers"]) == len(set(seen))
    first = run.rows[run.rows.sentence_id <= 500]
    pd.testing.assert_frame_equal(first, full.rows[: len(first)])
    pd.testing.assert_frame_equal(rates, run.rates)
