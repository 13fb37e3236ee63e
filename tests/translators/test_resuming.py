"""Translators whose model negprobe can't see: commands, functions, objects and plugin back ends."""

import shlex
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.files import cache_folder
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo, Translation
from negprobe.translators.cache.database import FILE
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions

pytestmark = pytest.mark.usefixtures("cli", "empty_cache")

SENTENCES = [f"We did not buy {n} eggs." for n in range(10, 50)]
MANY = [f"We did not buy {n} eggs." for n in range(1000, 1600)]
SYSTEM = """
import os, pathlib, sys, time
mark, fault, place = pathlib.Path("hidden").read_text().split()
for number, line in enumerate(sys.stdin):
    print(line, end="", file=open("log", "a"))
    if number == int(place):
        time.sleep(0.2)  # so that the lines before it are in the cache
        if fault == "skip":
            continue
        if fault == "chatter":
            print("a log line", flush=True)
        elif fault == "crash":
            sys.exit(print("half a li", end="") or 1)
        else:
            while not os.path.exists("cache/translations.sqlite") or b"eggs" not in pathlib.Path(
                "cache/translations.sqlite").read_bytes():
                time.sleep(0.05)
            time.sleep(0.5)
            os.kill(os.getppid(), int(fault))
            time.sleep(600)
    print(mark, line, end="", flush=True)
"""
COMMAND = shlex.join([sys.executable, "-c", SYSTEM])


def translate(sentences=SENTENCES, **options):
    return [one.text for one in negprobe.translate(sentences, pair="en-de", **options)]


def set_system(mark, fault="none", place=-1):
    """Change the command's model in a way that negprobe can't see."""
    Path("hidden").write_text(f"{mark} {fault} {place}")
    Path("log").write_text("")


def asked():
    return len(Path("log").read_text().splitlines())


def marked(mark, sentences=SENTENCES):
    return [f"{mark} {text}" for text in sentences]


def failure(**options):
    with pytest.raises(NegprobeError) as caught:
        translate(command=COMMAND, **options)
    return str(caught.value)


def entries(cache):
    with closing(sqlite3.connect(cache / FILE)) as connection:
        return connection.execute("SELECT count(*) FROM translations").fetchone()[0]


def test_a_command_is_asked_afresh_unless_the_run_is_resumed(empty_cache):
    for mark in ["old", "new"]:
        set_system(mark)
        assert translate(command=COMMAND) == marked(mark)
    set_system("unasked")
    assert translate(command=COMMAND, resume=True) == marked("new")
    assert (asked(), entries(empty_cache)) == (0, 80)


def test_resuming_uses_only_the_interrupted_runs_answers():
    set_system("old")
    translate(command=COMMAND)
    set_system("new", "crash", 20)
    assert "--resume" in failure()
    set_system("new", "crash", 10)
    assert "--resume" in failure(resume=True)
    set_system("other")
    translate([*SENTENCES[25:], "An unrelated run."], command=COMMAND)
    set_system("new")
    assert translate(command=COMMAND, resume=True) == marked("new")
    assert asked() == 10


def test_a_run_that_got_no_answer_still_hides_the_one_before():
    set_system("old")
    translate(command=COMMAND)
    set_system("new", "crash", 0)
    assert "--resume" not in failure()
    set_system("new")
    assert translate(command=COMMAND, resume=True) == marked("new")


@pytest.mark.parametrize("fault", ["skip", "chatter"])
def test_a_miscounted_reply_is_never_served_and_costs_no_earlier_one(empty_cache, fault):
    set_system("a", fault, 5)
    assert "--resume" not in failure()
    set_system("a", "crash", 20)
    failure(resume=True)
    before = entries(empty_cache)
    set_system("a", fault, 5)
    assert "--resume" in failure(resume=True)
    assert entries(empty_cache) > before > 20
    set_system("a")
    assert translate(command=COMMAND, resume=True) == marked("a")
    assert asked() == 20


def test_a_run_reuses_its_own_answers():
    set_system("a")
    with open_translator(Pair("en", "de"), ModelOptions(command=COMMAND), []) as translator:
        translator.translate_all(SENTENCES[:30])
        translator.translate_all(SENTENCES[20:])
    assert asked() == 40
    assert not translator.is_identified


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_signal_names_resume(cli, stop, status):
    Path("in.txt").write_text("\n".join(SENTENCES))
    flags = "translate --pair en-de --input in.txt --command"
    set_system("a", stop.value, 30)
    stopped = subprocess.run(
        [sys.executable, "-m", "negprobe", *flags.split(), COMMAND],
        capture_output=True,
        text=True,
        # A test runner in the background passes on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert stopped.returncode == status
    assert stopped.stderr.count("--resume") == 1
    assert "Traceback" not in stopped.stderr
    set_system("a")
    assert cli(flags, COMMAND, "--resume").out.splitlines() == marked("a")
    assert asked() < 40


def test_resume_and_no_cache_contradict_each_other():
    set_system("a", "crash", 20)
    assert "--resume" not in failure(no_cache=True)
    assert "give one" in failure(no_cache=True, resume=True)


class Service:
    def __init__(self):
        self.mark, self.quota, self.asked = "a", 10_000, 0

    def answer(self, sentences):
        if len(sentences) > self.quota:
            raise ConnectionError("quota used up")
        self.quota -= len(sentences)
        self.asked += len(sentences)
        return marked(self.mark, sentences)


class Wrapper:
    def __init__(self, service, weights):
        self.service, self.info = service, ModelInfo("wrapper", weights)

    def translate(self, sentences):
        return list(map(Translation, self.service.answer(sentences)))


def test_a_python_translator_that_raises_can_be_resumed():
    service = Service()
    model = Wrapper(service, weights="abc")
    translate(MANY, model=model)
    service.mark, service.quota, service.asked = "b", 550, 0
    with pytest.raises(ConnectionError) as caught:
        translate(MANY, model=model)
    assert "resume=True" in caught.value.__notes__[0]
    service.quota = 550
    assert translate(MANY, model=model, resume=True) == marked("b", MANY)
    assert service.asked == 600


def test_a_function_without_a_name_to_import_it_by_leaves_no_copy_of_the_text():
    with pytest.warns(negprobe.NegprobeWarning, match="nothing is resumed"):
        assert translate(model=partial(marked, "a"), resume=True) == marked("a")
    assert not list(cache_folder().glob("*.sqlite"))


def test_a_function_that_miscounts_keeps_its_earlier_replies(monkeypatch):
    sizes = []

    def function(sentences):
        sizes.append(len(sentences))
        return sentences[1:] if len(sizes) == 2 else sentences

    monkeypatch.setitem(sys.modules, "miscounting", SimpleNamespace(function=function))
    with pytest.raises(NegprobeError, match=r"87 translations for 88.*--resume"):
        translate(MANY, model="miscounting:function")
    assert translate(MANY, model="miscounting:function", resume=True) == MANY
    assert sizes == [512, 88, 88]


BACKEND = """
from pathlib import Path
from negprobe.protocols import Translation
from negprobe.translators.huggingface.ctranslate2 import CTranslate2Translator

class Edited(CTranslate2Translator):
    def stream(self, sentences):
        yield {text: Translation(Path("hidden").read_text("utf-8")) for text in sentences}
"""


def test_a_plugin_back_end_is_not_taken_for_the_one_that_it_extends(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    Path("my_backend.py").write_text(BACKEND)
    options = {"pair": "en-ja", "model": builtin_models()["en-ja"], "device": "cpu"}
    own = negprobe.translate(["No."], **options)
    for answer, resume, expected in [("あ", True, "あ"), ("い", False, "い"), ("う", True, "い")]:
        Path("hidden").write_text(answer, "utf-8")
        (result,) = negprobe.translate(
            ["No."], backend="my_backend:Edited", resume=resume, **options
        )
        assert result.text == expected
    assert negprobe.translate(["No."], resume=True, **options) == own
