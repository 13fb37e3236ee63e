import resource
import shlex
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.protocols import ModelInfo, Translation
from negprobe.translators.cache.store import FILE, Store
from negprobe.translators.ctranslate2.engine import Engine

SENTENCES = [f"We did not buy {n} eggs." for n in range(40)]


class Counting:
    def __init__(self, weights="abc"):
        self.info, self.seen = ModelInfo("counting", weights=weights), []

    def translate(self, sentences):
        self.seen += sentences
        return [Translation(f"不{self.info.weights} {text}") for text in sentences]


def translate(model, sentences=SENTENCES, **options):
    return [one.text for one in negprobe.translate(sentences, pair="en-zh", model=model, **options)]


@pytest.fixture
def sent(monkeypatch):
    """How many sentences each batch of CTranslate2 had."""
    sizes, generate = [], Engine._generate
    monkeypatch.setattr(
        Engine,
        "_generate",
        lambda self, sources, limit: sizes.append(len(sources)) or generate(self, sources, limit),
    )
    return sizes


@pytest.fixture
def own_cache(real_run, cache, empty_cache):
    """No translations, but the conversions that are already made."""
    empty_cache.mkdir()
    (empty_cache / "ctranslate2").symlink_to(cache / "ctranslate2")
    return empty_cache


def test_only_the_same_model_and_settings_share_translations(own_cache, sent, model_copy):
    def translated(**options):
        sent.clear()
        options = {"pair": "en-ja", "model": "builtin", "device": "cpu"} | options
        negprobe.translate(SENTENCES[:2], **options)
        return sum(sent)

    assert translated() > 0
    assert translated() == translated(model=model_copy) == translated(batch_size=1) == 0
    assert translated(no_cache=True) == translated(beam=2) == translated(dtype="int8") > 0
    assert translated(dtype="int8", batch_size=1) > 0
    vocabulary = model_copy / "vocab.json"
    vocabulary.write_bytes(vocabulary.read_bytes() + b" ")
    assert translated(model=model_copy) > 0
    negprobe.translate(SENTENCES[:2], pair="en-ja", model="builtin", backend="transformers")
    with closing(Store(own_cache / FILE)) as store:
        assert len(store.counts()) == 6


def test_no_cache_leaves_nothing_behind(empty_cache):
    translate(Counting(), no_cache=True)
    assert not empty_cache.exists()


def test_an_object_is_cached_only_if_it_names_its_weights(empty_cache):
    nameless, named = Counting("unknown"), Counting("abc")
    assert translate(nameless) == translate(nameless)
    assert len(nameless.seen) == 2 * 40
    expected = translate(named)
    with pytest.warns(NegprobeWarning, match="come from the cache"):
        assert translate(named) == expected
    assert len(named.seen) == 40 + 8  # the sample that checks it


COMMAND = """
import pathlib, sys
mark, stop = pathlib.Path("hidden").read_text().split()
for number, line in enumerate(sys.stdin):
    print(line, end="", file=open("log", "a"))
    if number == int(stop):
        sys.exit(print("half a li", end="") or 1)
    print(mark, line, end="", flush=True)
"""


def test_a_command_resumes_after_a_crash_and_is_caught_if_its_model_changes(cli, empty_cache):
    command = shlex.join([sys.executable, "-c", COMMAND])
    Path("hidden").write_text("a 30")
    with pytest.raises(NegprobeError, match="exit status 1"):
        translate(None, command=command)
    Path("hidden").write_text("a 99")
    Path("log").unlink()
    with pytest.warns(NegprobeWarning, match="come from the cache"):
        assert translate(None, command=command) == [f"a {text}" for text in SENTENCES]
    assert len(Path("log").read_text().splitlines()) == 10 + 8
    Path("hidden").write_text("b 99")
    with pytest.warns(NegprobeWarning, match="no longer translates as the cache has it"):
        assert translate(None, command=command) == [f"b {text}" for text in SENTENCES]


def test_editing_a_file_that_a_command_names_is_another_translator(cli, empty_cache):
    for exception in ["", "We did not buy 7 eggs.\n"]:
        Path("system.py").write_text(
            f"import sys\nfor line in sys.stdin: print('odd' if line == {exception!r} else 'ok')"
        )
        results = translate(None, command=shlex.join([sys.executable, "system.py"]))
    assert results[7] == "odd"


def test_lines_that_came_back_miscounted_are_not_kept(cli, empty_cache):
    with pytest.raises(NegprobeError, match="more than 40"):
        translate(None, command="sh -c 'echo a log line; sleep 0.1; cat; sleep 0.1'")
    with closing(Store(empty_cache / FILE)) as store:
        assert store.counts() == []


RUN = "run --perturb shuffle --pair en-ja --model builtin --device cpu --input in.txt"
RUN += " --batch-size 8 --beam 1"
STOPPING = """
import os, signal, sys
from negprobe.cli import main
from negprobe.translators.cache.store import Store

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
put, batches = Store.put, []
def put_then_stop(self, *arguments):
    put(self, *arguments)
    batches.append(1)
    if len(batches) == 12:
        os.kill(os.getpid(), int(sys.argv[1]))
Store.put = put_then_stop
main(sys.argv[2:])
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_carries_on_to_the_rows_of_an_unbroken_one(cli, own_cache, sent, stop):
    Path("in.txt").write_text("\n".join(SENTENCES))
    command = [sys.executable, "-c", STOPPING, str(stop.value), *RUN.split(), "--out", "run"]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode in (130, -signal.SIGKILL)
    assert "Traceback" not in stopped.stderr
    assert cli(f"{RUN} --out run").status == 0
    resumed = sum(sent)
    options = {"model": "builtin", "device": "cpu", "batch_size": 8, "beam": 1, "no_cache": True}
    unbroken = negprobe.run(SENTENCES, perturb="shuffle", pair="en-ja", **options)
    assert 0 < resumed < sum(sent) - resumed - 60
    assert negprobe.load("run").rows.equals(unbroken.rows)


def test_a_full_disk_keeps_what_was_written_and_the_run_goes_on(empty_cache):
    sentences = [f"We did not buy {n} eggs." for n in range(4000)]
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, before[1]))
    try:
        with pytest.warns(NegprobeWarning, match="keeps no more translations"):
            expected = translate(Counting(), sentences)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    model = Counting()
    with pytest.warns(NegprobeWarning, match="come from the cache"):
        assert translate(model, sentences) == expected
    assert 0 < len(model.seen) < 3500


def spoil_the_header(file):
    file.write_bytes(b"not a database" * 100)


def cut_it_short(file):
    file.write_bytes(file.read_bytes()[:9000])


def change_a_translation(file):
    file.write_bytes(file.read_bytes().replace(b"abc We did not buy 7", b"abc We did now buy 7"))


@pytest.mark.parametrize("damage", [spoil_the_header, cut_it_short, change_a_translation])
def test_a_damaged_cache_is_reported_and_set_aside(empty_cache, damage):
    expected = translate(Counting())
    damage(empty_cache / FILE)
    damaged = (empty_cache / FILE).read_bytes()
    with pytest.warns(NegprobeWarning, match="damaged.*set aside"):
        assert translate(Counting()) == expected
    (aside,) = empty_cache.glob("*.damaged-*")
    assert aside.read_bytes() == damaged
    with closing(Store(empty_cache / FILE)) as store:
        assert store.counts()[0][2] == 40


def test_a_newer_releases_cache_is_left_alone(empty_cache):
    empty_cache.mkdir()
    with closing(sqlite3.connect(empty_cache / FILE)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (empty_cache / FILE).read_bytes()
    with pytest.warns(NegprobeWarning, match="a newer negprobe"):
        translate(Counting())
    assert (empty_cache / FILE).read_bytes() == before


SHARING = """
import sys, pathlib
from negprobe.protocols import Translation
from negprobe.translators.cache.store import Store
store = Store(pathlib.Path(sys.argv[1]))
for n in range(150):
    batch = {f"{n} {i}": Translation(f"t {n} {i}") for i in [sys.argv[2], "shared"]}
    store.put("key", "", batch)
    assert store.get("key", list(batch)) == batch
"""


def test_runs_share_the_cache_at_once(tmp_path):
    def share(name):
        command = [sys.executable, "-W", "error", "-c", SHARING, tmp_path / FILE, name]
        subprocess.run(command, check=True)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(share, "abc"))
    with closing(Store(tmp_path / FILE)) as store:
        assert store.counts() == [("key", "", 150 * 4)]


@given(
    st.dictionaries(
        st.text(st.characters()),
        st.builds(
            Translation,
            st.text(st.characters()),
            st.sampled_from(["ok", "empty", "truncated"]),
            st.none() | st.floats(allow_nan=False),
        ),
        max_size=4,
    )
)
def test_any_text_comes_back_as_it_went_in(batch):
    with closing(Store(None)) as store:
        store.put("key", "'); DROP TABLE translations; --", batch)
        found = store.get("key", [*batch, "not there \0"])
        assert {text: vars(one) for text, one in found.items()} == {
            text: vars(one) for text, one in batch.items()
        }
        assert store.get("other", list(batch)) == {}


def test_the_cache_command_shows_and_clears_only_what_is_negprobes(cli, empty_cache):
    assert "translations: 0 bytes" in cli("cache").out
    translate(Counting("abc"))
    translate(Counting("xyz"), SENTENCES[:7])
    (empty_cache / "mine.txt").write_text("mine")
    first, second = cli("cache").out.splitlines()[-2:]
    assert "40 translations" in first
    assert "weights:xyz" in second
    assert cli("cache clear", first.split()[0]).out.splitlines()[-1:] == [second]
    assert cli("cache clear 0123").status == cli("cache --all").status == 2
    assert "weights" not in cli("cache clear --all").out
    assert [file.name for file in empty_cache.iterdir()] == ["mine.txt"]


def test_a_cache_of_format_1_is_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as connection:
        dump = Path(__file__).parents[1] / "fixtures" / "cache-format-1.sql"
        connection.executescript(dump.read_text(encoding="utf-8"))
    with closing(Store(tmp_path / FILE)) as store:
        assert store.get("0123456789ab", ["I do not."]) == {"I do not.": Translation("しない。")}
