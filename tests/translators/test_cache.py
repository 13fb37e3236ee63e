import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import ctranslate2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import negprobe
from negprobe import NegprobeWarning
from negprobe.files import files_hash, text_hash
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo, Translation
from negprobe.translators.cache import keys
from negprobe.translators.cache.database import FILE, Store
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.huggingface.engine import Engine
from negprobe.translators.options import ModelOptions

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


def test_a_new_release_keeps_translations_and_conversions_until_decoding_changes(own_cache):
    def run(change):
        code = f"import negprobe.version; {change}; from negprobe.cli import main; main()"
        flags = "translate --pair en-ja --model builtin --device cpu --input -"
        subprocess.run([sys.executable, "-c", code, *flags.split()], input=b"No.", check=True)
        with closing(Store(own_cache / FILE)) as store:
            return len(store.counts()), sorted((own_cache / "ctranslate2").iterdir())

    assert run("pass") == run("negprobe.version.__version__ = '9.0'")
    folder, pair = builtin_models()["en-ja"], Pair("en", "ja")
    before = keys.folder_key(folder, pair, ModelOptions(), ModelInfo("m"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keys, "DECODING_VERSION", "9.0")
        assert keys.folder_key(folder, pair, ModelOptions(), ModelInfo("m")) != before


def as_released(key_parts, source, text, cache):
    """Put one translation in the cache as 0.2.0 did, under the key that it made of these parts."""
    with closing(Store(cache / FILE)) as store:
        store.put(text_hash(f"['0.2.0', 'en-ja', {key_parts}]"), "", {source: Translation(text)})


def test_a_folders_translations_and_conversion_from_0_2_0_are_used(own_cache):
    folder = builtin_models()["en-ja"]
    weights = files_hash([folder / "model.safetensors"])
    names = "config.json generation_config.json source.spm target.spm tokenizer_config.json"
    setup = files_hash(folder / name for name in [*names.split(), "vocab.json"])
    info = (
        f"ModelInfo(name='', weights='{weights}', backend='ctranslate2', precision='float32', "
        "beam=4, prefix=None, usual_words=None, preprocess=None, "
        f"engine='{ctranslate2.__version__}, cpu')"
    )
    as_released(f"{info}, '{setup}', None", "I do not.", "昔の訳", own_cache)
    (result,) = negprobe.translate(["I do not."], pair="en-ja", model="builtin", device="cpu")
    assert result.text == "昔の訳"
    conversion = text_hash(repr([weights, setup, ctranslate2.__version__, "0.2.0"]))
    assert (own_cache / "ctranslate2" / conversion).is_dir()


def test_a_commands_answers_from_0_2_0_are_used_with_resume(cli, empty_cache):
    program = Path(shutil.which("cat"))
    state = [(str(program), program.stat().st_size, program.stat().st_mtime_ns)]
    info = (
        f"ModelInfo(name='cat', weights='{text_hash('cat')}', backend='command', "
        "precision='unknown', beam=None, prefix=None, usual_words=None, preprocess=None, "
        "engine=None)"
    )
    as_released(f"{info}, {Path.cwd()!r}, {state}", "I do not.", "昔の訳", empty_cache)
    for resume, expected in [(True, "昔の訳"), (False, "I do not."), (True, "I do not.")]:
        (result,) = negprobe.translate(["I do not."], pair="en-ja", command="cat", resume=resume)
        assert result.text == expected


def test_editing_a_file_that_a_command_names_is_another_translator(cli, empty_cache):
    for exception in ["", "We did not buy 7 eggs.\n"]:
        Path("system.py").write_text(
            f"import sys\nfor line in sys.stdin: print('odd' if line == {exception!r} else 'ok')"
        )
        results = translate(None, command=shlex.join([sys.executable, "system.py"]), resume=True)
    assert results[7] == "odd"


RUN = "run --perturb shuffle --pair en-ja --model builtin --device cpu --input in.txt"
RUN += " --batch-size 8 --beam 1"
STOPPING = """
import os, signal, sys
from negprobe.cli import main
from negprobe.translators.cache.database import Store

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
    assert translate(model, sentences, resume=True) == expected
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
        assert translate(Counting(), resume=True) == expected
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
from negprobe.translators.cache.database import Store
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
    assert "translations and judges' answers: 0 bytes" in cli("cache").out
    translate(Counting("abc"))
    translate(Counting("abc"), SENTENCES[:5])
    translate(Counting("xyz"), SENTENCES[:7])
    (empty_cache / "mine.txt").write_text("mine")
    first, second = cli("cache").out.splitlines()[-2:]
    assert "45 translations" in first
    assert "weights:xyz" in second
    assert cli("cache clear", first.split()[0]).out.splitlines()[-1:] == [second]
    with closing(sqlite3.connect(empty_cache / FILE)) as connection:
        assert connection.execute("SELECT count(*) FROM translations").fetchone() == (7,)
    assert {cli(f"cache {words}").status for words in ["clear 0123", "--all", "--clear"]} == {2}
    assert "weights" not in cli("cache clear --all").out
    assert [file.name for file in empty_cache.iterdir()] == ["mine.txt"]


def test_a_cache_of_format_1_is_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as connection:
        dump = Path(__file__).parents[1] / "fixtures" / "cache-format-1.sql"
        connection.executescript(dump.read_text(encoding="utf-8"))
    with closing(Store(tmp_path / FILE)) as store:
        assert store.get("0123456789ab", ["I do not."]) == {"I do not.": Translation("しない。")}
