"""Runs that released versions saved. Each fixture was written by the version in its signature."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

import negprobe

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("run-format-*")), ids=lambda one: one.name)
def test_a_saved_run_keeps_its_rows_and_rates_also_when_saved_again(folder, tmp_path):
    stored = pd.read_csv(folder / "rates.csv", dtype={"distance": "Int64"})
    run = negprobe.load(folder)
    for one in [run, negprobe.load(run.save(tmp_path))]:
        pd.testing.assert_frame_equal(one.rates, stored)
        pd.testing.assert_frame_equal(one.rows, pd.read_parquet(folder / "rows.parquet"))


def test_a_run_of_format_2_keeps_its_differences():
    stored = pd.read_csv(FIXTURES / "run-format-2" / "differences.csv")
    found = negprobe.load(FIXTURES / "run-format-2").differences.query("distance.isna()")
    pd.testing.assert_frame_equal(found.drop(columns="distance").reset_index(drop=True), stored)


def test_an_old_baseline_still_stops_a_system_that_drops_negations(cli):
    old = FIXTURES / "run-format-2"
    rows = negprobe.load(old).rows.query("perturbation == 'remove'")

    def affirms(sentences):
        return [f"我们去{sum(map(ord, text))}号房间" for text in sentences]

    new = negprobe.run(rows.original.unique(), perturb="remove", pair="en-zh", model=affirms)
    outcome = cli("compare --metric original_dropped --fail-over affected=1", old, new.save("new"))
    assert outcome.status == 1
    assert "original_dropped rose significantly" in outcome.err
    gaps = negprobe.compare([old, new]).differences.set_index("metric")
    assert gaps.n_against["polarity_changed"] == (rows.other_cues == 0).sum() < len(rows)


def test_a_run_can_be_sent_to_another_process(real_run):
    copy = pickle.loads(pickle.dumps(real_run))
    assert copy.rates.equals(real_run.rates)
    assert repr(copy) == repr(real_run)
