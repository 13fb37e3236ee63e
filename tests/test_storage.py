import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.storage import save

FILES = {"rows.parquet", "rates.csv", "run.json", "report.html"}
FILES |= {f"{name}.{kind}" for name in ["affected", "polarity_changed"] for kind in ["png", "pdf"]}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def saved(real_run, tmp_path):
    return real_run.save(tmp_path / "runs" / "first")


def test_a_saved_run_loads_as_it_was(real_run, saved):
    assert set(contents(saved)) == FILES
    loaded = negprobe.load(saved)
    pd.testing.assert_frame_equal(loaded.rows, real_run.rows)
    pd.testing.assert_frame_equal(loaded.rates, real_run.rates)
    assert repr(loaded) == repr(real_run)
    assert loaded.settings == real_run.settings
    rates = pd.read_csv(saved / "rates.csv", dtype={"distance": "Int64"})
    pd.testing.assert_frame_equal(rates, real_run.rates)


def test_a_run_is_replaced_only_on_request_and_other_files_stay(real_run, saved):
    (saved / "notes.txt").write_text("mine")
    (saved / "rates.csv").write_text("old")
    with pytest.raises(NegprobeError, match="--overwrite"):
        real_run.save(saved)
    assert (saved / "rates.csv").read_text() == "old"
    real_run.save(saved, overwrite=True)
    assert set(contents(saved)) == FILES | {"notes.txt"}
    assert (saved / "rates.csv").read_text() != "old"


def test_a_failure_while_saving_leaves_no_partial_run_and_spares_the_old(
    real_run, saved, monkeypatch
):
    def disk_full(*_):
        raise OSError("No space left on device")

    before = contents(saved)
    monkeypatch.setattr("negprobe.reporting.html.report_html", disk_full)
    for folder in [saved, saved.with_name("second")]:
        with pytest.raises(OSError, match="No space"):
            real_run.save(folder, overwrite=True)
    assert contents(saved) == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_newer_or_damaged_run_is_refused(saved):
    (saved / "rows.parquet").write_text("cut short")
    with pytest.raises(NegprobeError, match="damaged"):
        negprobe.load(saved)
    (saved / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(NegprobeError, match="upgrade negprobe"):
        negprobe.load(saved)


def test_a_run_of_format_1_opens_whole(tmp_path):
    folder = Path(__file__).parent / "fixtures" / "run-format-1"
    run = negprobe.load(folder)
    stored = pd.read_csv(folder / "rates.csv", dtype={"distance": "Int64"})
    pd.testing.assert_frame_equal(run.rates, stored)
    assert set(contents(run.save(tmp_path / "again"))) == FILES


def test_cached_figures_serve_only_the_same_numbers_and_names(
    real_run, tmp_path, empty_cache, monkeypatch
):
    drawn = []

    def draw(run, folder):
        drawn.append(run)
        for name in FILES - {"rows.parquet", "rates.csv", "run.json", "report.html"}:
            (folder / name).write_text(f"drawing {len(drawn)}")

    def figure(run):
        return (
            save(run, tmp_path / "run", overwrite=True, cached=True) / "affected.pdf"
        ).read_text()

    monkeypatch.setattr("negprobe.reporting.drawn.draw_figures", draw)
    assert figure(real_run) == figure(real_run) == "drawing 1"
    (kept,) = empty_cache.glob("figures/*")
    kept.write_bytes(kept.read_bytes().replace(b"drawing", b"damaged"))
    assert figure(real_run) == "drawing 2"
    assert figure(replace(real_run, rows=real_run.rows[1:])) == "drawing 3"
    assert figure(replace(real_run, settings=real_run.settings | {"model": "new"})) == "drawing 4"
