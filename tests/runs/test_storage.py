import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.api.results import save_run
from negprobe.files import remove_abandoned_scratch, scratch_folder
from negprobe.runs import storage
from negprobe.runs.spool import Spool
from negprobe.runs.storage import check_destination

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
    folder = Path(__file__).parents[1] / "fixtures" / "run-format-1"
    run = negprobe.load(folder)
    stored = pd.read_csv(folder / "rates.csv", dtype={"distance": "Int64"})
    pd.testing.assert_frame_equal(run.rates, stored)
    assert set(contents(run.save(tmp_path / "again"))) == FILES


OLD = Path(__file__).parents[1] / "fixtures" / "run-format-1"


def named(run, model):
    return replace(run, settings=run.settings | {"model": model})


@pytest.fixture
def quick_saves(monkeypatch):
    """The figures and the report hold only the model's name, so that a mixed folder shows."""

    def write_views(run, folder):
        for name in FILES - {"rows.parquet", "run.json"}:
            (folder / name).write_text(run.settings["model"])

    monkeypatch.setattr("negprobe.api.results.write_run_views", write_views)


def model_in(folder):
    model = negprobe.load(folder).settings["model"]
    assert set(contents(folder)) == FILES
    assert {(folder / name).read_text() for name in ["affected.png", "report.html"]} == {model}
    return model


@pytest.mark.parametrize("start", ["absent", "empty", "occupied", "default"])
def test_runs_saved_at_once_are_all_kept_whole(real_run, tmp_path, monkeypatch, quick_saves, start):
    monkeypatch.chdir(tmp_path)
    out = None if start == "default" else tmp_path / "runs" / "out"
    if start == "empty":
        out.mkdir(parents=True)
    if start == "occupied":
        real_run.save(out)
    models, write = ["a", "b", "c", "d"], storage._write_record
    written = threading.Barrier(len(models), timeout=60)
    monkeypatch.setattr(storage, "_write_record", lambda *given: (write(*given), written.wait()))
    with ThreadPoolExecutor(len(models)) as pool:
        saves = {
            model: pool.submit(named(real_run, model).save, out, overwrite=start == "occupied")
            for model in models
        }
    folders = {model_in(folder): folder for folder in (tmp_path / "runs").iterdir()}
    assert sorted(folders) == models
    for model, saving in saves.items():
        if out in (None, folders[model]):
            assert saving.result().resolve() == folders[model]
        else:
            assert f"this one is in {folders[model]};" in str(saving.exception())


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_run_that_arrived_during_this_one_stays(real_run, tmp_path, quick_saves, overwrite):
    out = tmp_path / "out"
    destination = check_destination(out, overwrite)
    named(real_run, "first").save(out)
    with pytest.raises(NegprobeError, match="out-2"):
        save_run(named(real_run, "second"), destination)
    assert [model_in(out), model_in(tmp_path / "out-2")] == ["first", "second"]


KILLED_SAVE = """
import itertools, os, shutil, signal, sys
from pathlib import Path
from negprobe.runs import folders, storage

new, *outs = map(Path, sys.argv[1:])
copy = lambda folder: shutil.copytree(new, folder, dirs_exist_ok=True)
for last, out in enumerate(outs):
    if not os.fork():
        steps = itertools.count()

        def step(event, _):
            if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir") and next(steps) == last:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(step)
        folders.fill(storage.check_destination(out, True), "", copy)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.parametrize("occupied", [False, True])
def test_a_kill_at_any_step_leaves_a_whole_run_and_no_litter(
    real_run, tmp_path, quick_saves, occupied
):
    old, new = (named(real_run, model).save(tmp_path / model) for model in ["old", "new"])
    outs = [tmp_path / f"kill-{step}" / "out" for step in range(32)]
    if occupied:
        for out in outs:
            shutil.copytree(old, out)
    command = [sys.executable, "-c", KILLED_SAVE, new, *outs]
    statuses = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert (int(statuses[0]), int(statuses[-1])) == (-signal.SIGKILL, 0)
    found = set()
    for out in outs:
        if occupied:
            negprobe.load(out)
        check_destination(out, overwrite=True)
        assert not list(out.parent.glob(".*"))
        found.add(model_in(out) if out.exists() else None)
    assert found == {"old" if occupied else None, "new"}


def test_cleaning_takes_only_scratch_that_nothing_uses(tmp_path):
    unlocked = tmp_path / f".negprobe-{'0' * 32}"
    (unlocked / "training").mkdir(parents=True)
    (tmp_path / ".negprobe-notes").mkdir()
    with scratch_folder(tmp_path) as live:
        os.utime(live.parent, (0, 0))
        remove_abandoned_scratch(tmp_path)
        assert live.is_dir()
        assert unlocked.is_dir()
    os.utime(unlocked, (0, 0))
    remove_abandoned_scratch(tmp_path)
    assert [entry.name for entry in tmp_path.iterdir()] == [".negprobe-notes"]


def flipped(data, count):
    for bit in random.Random(0).sample(range(8 * len(data)), count):
        changed = bytearray(data)
        changed[bit // 8] ^= 1 << bit % 8
        yield changed


def test_any_changed_bit_of_the_rows_is_damage(real_run, tmp_path, quick_saves):
    file = real_run.save(tmp_path / "run") / "rows.parquet"
    for changed in flipped(file.read_bytes(), 200):
        file.write_bytes(changed)
        with pytest.raises(NegprobeError, match="is damaged"):
            negprobe.load(file.parent)


def test_the_pages_have_checksums(tmp_path):
    text = "a sentence too short to compress"
    data = Spool.write([pd.DataFrame({"text": [text]})]).data.to_pybytes()
    (tmp_path / "rows").write_bytes(data.replace(b"short", b"shirt"))
    with pytest.raises(OSError, match="checksum"):
        Spool.open(tmp_path / "rows").read()


def test_damage_to_a_run_without_a_hash_gives_no_raw_exception(tmp_path):
    file = shutil.copytree(OLD, tmp_path / "run") / "rows.parquet"
    errors = []
    for changed in flipped(file.read_bytes(), 60):
        file.write_bytes(changed)
        try:
            run = negprobe.load(file.parent)
        except NegprobeError as error:
            errors.append(str(error))
        else:
            assert run.export("rows", "csv")
    assert errors
    assert all("is damaged" in error for error in errors)


def keys_in(record, above=()):
    for key, value in record.items():
        yield (*above, key)
        if isinstance(value, dict):
            yield from keys_in(value, (*above, key))


@pytest.mark.parametrize(
    "key", [*keys_in(json.loads((OLD / "run.json").read_bytes()))], ids=".".join
)
def test_a_missing_or_mistyped_key_is_damage_unless_nothing_needs_it(tmp_path, key):
    folder = shutil.copytree(OLD, tmp_path / "run")
    holder = record = json.loads((OLD / "run.json").read_bytes())
    for name in key[:-1]:
        holder = holder[name]
    holder[key[-1]] = [1.5]
    (folder / "run.json").write_text(json.dumps(record))
    with pytest.raises(NegprobeError, match=f"is damaged .*{key[-1]}"):
        negprobe.load(folder)
    del holder[key[-1]]
    (folder / "run.json").write_text(json.dumps(record))
    optional = {"negprobe", "weights", "backend", "beam", "prefix", "preprocess", "cues", "limit"}
    if key[-1] in {*optional, "no_cue", "no_npi"} or key == ("settings", "npi"):
        assert "Signature" in repr(negprobe.load(folder))
    else:
        with pytest.raises(NegprobeError, match="is damaged"):
            negprobe.load(folder)
