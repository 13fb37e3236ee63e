import importlib
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import negprobe_detectors
import negprobe_perturbations
from negprobe.runs.fingerprints import plugin_hash
from negprobe_detectors.english import EnglishDetector

FILES = {
    "mine.py": """
import functools, os, re
from pathlib import Path
from random import shuffle
import helper
from base import Base

LOADED = set(Path(os.environ["LIST"]).read_text().split())
PATTERN = "^(?:" + "|".join(sorted(LOADED)) + ")"
ANY = re.compile("^(?:" + "|".join(LOADED) + ")")
_SEEN, _LATE = {}, None

def late():
    global _LATE
    if _LATE is None:
        _LATE = (Path(__file__).parent / "late.txt").read_text().split()
    return _LATE

class Mine(Base):
    shared = []

    def __init__(self, reach=1):
        self._set_up(reach)
        self.calls, self.cache, self.pattern = 0, {}, re.compile(PATTERN)

    def _set_up(self, reach):
        self.window = {"left", "right", reach}

    @functools.cached_property
    def table(self):
        return {word: len(word) for word in LOADED}

    def detect(self, text):
        import lazy
        from kit.rules import rule
        self.calls += 1
        self.shared.append(text)
        self.cache[text] = _SEEN[text] = helper.fold(text), late(), self.table, shuffle, ANY
        return self.count(text)
""",
    "helper.py": "def fold(text):\n    return text.lower()\n",
    "base.py": "class Base:\n    def count(self, text):\n        return 1\n",
    "lazy.py": "LIMIT = 1\n",
    "late.txt": "nor\nneither\n",
    "kit/__init__.py": "",
    "kit/rules.py": "rule = 1\n",
    "kit/data/words.toml": "words = 'not'\n",
    "lists/loaded.txt": "not\nnever\nno\nnone\n",
}
HASH_MINE = """
from negprobe.runs.fingerprints import plugin_hash
from mine import Mine
print(plugin_hash(Mine()))
"""
HASH_BUILT_IN = """
from negprobe.runs.fingerprints import plugin_hash
from negprobe.plugins import *
from negprobe.protocols import ProbeOptions
texts = {"en": "I do not see anything.", "ja": "私は行かない。", "zh": "我不去学校。"}
detectors = [load_detector(*reversed(name.split("."))) for name in registered("detectors")]
perturbations = [load_perturbation(name) for name in registered("perturbations")]
print(*map(plugin_hash, detectors + perturbations))
for language, text in texts.items():
    for one in detectors:
        one.detect(text)
    for one in perturbations:
        if language in one.languages:
            list(one.perturb(text, ProbeOptions(language, "all", ("anything",))))
print(*map(plugin_hash, detectors + perturbations))
"""


def python(code, folder, cwd=None, **variables):
    path = os.pathsep.join([str(folder), *filter(None, sys.path)])
    variables |= {"PYTHONPATH": path, "LIST": str(folder / "lists" / "loaded.txt")}
    command = [sys.executable, "-c", code]
    output = subprocess.check_output(command, cwd=cwd or folder, env=os.environ | variables)
    return output.decode().split()


def write(folder, newline="\n"):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, newline=newline)
    return folder


@pytest.fixture(scope="module")
def unedited(tmp_path_factory):
    return python(HASH_MINE, write(tmp_path_factory.mktemp("plugin")), PYTHONHASHSEED="1")


def test_place_seed_line_endings_and_other_files_do_not_count(unedited, tmp_path):
    folder = write(tmp_path / "elsewhere", newline="\r\n")
    (folder / "unrelated.py").write_text("x = 1")
    (folder / "kit" / "out").mkdir()
    (folder / "kit" / "out" / "run.json").write_text("{}")
    assert python(HASH_MINE, folder, cwd=tmp_path, PYTHONHASHSEED="2") == unedited


@pytest.mark.parametrize("name", FILES)
def test_an_edit_to_any_of_its_files_changes_the_hash(unedited, tmp_path, name):
    (write(tmp_path) / name).write_text(FILES[name] + "extra = 1\n")
    assert python(HASH_MINE, tmp_path)[0] != unedited[0]


def test_a_module_that_was_edited_but_not_reloaded_is_not_taken_for_the_new(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "edited_plugin.py").write_text(FILES["base.py"])
    module = importlib.import_module("edited_plugin")
    (tmp_path / "edited_plugin.py").write_text(FILES["base.py"].replace("1", "22"))
    stale = plugin_hash(module.Base())
    assert plugin_hash(importlib.reload(module).Base()) != stale


CELL = """
from negprobe.runs.fingerprints import plugin_hash
WORDS = {"not", "no", "never"}
def fold(text):
    return text.lower()
class Cell:
    reach = 3
    def detect(self, text, least=1):
        return sum(word in WORDS or word in {"nor", "none"} for word in fold(text).split()) > least
print(plugin_hash(Cell()))
"""


def test_a_class_without_a_file_is_known_by_its_code(tmp_path):
    first = python(CELL, tmp_path, PYTHONHASHSEED="1")
    assert python(f"other = 1\n\n{CELL}", tmp_path, PYTHONHASHSEED="2") == first
    edits = [
        ("never", "nah"),
        ("lower", "upper"),
        ("3", "4"),
        ("=1", "=2"),
        (">", "<"),
        ("nor", "x"),
    ]
    hashes = [python(CELL.replace(*edit), tmp_path)[0] for edit in edits]
    assert len({*first, *hashes}) == 1 + len(edits)


class Holding:
    def __init__(self, setting):
        self.setting = setting

    def detect(self, text):
        return self.setting.insert(text)


class Slotted:
    __slots__ = ("unset", "value")

    def __init__(self, value):
        self.value = value


@pytest.mark.parametrize(
    "make",
    [
        lambda n: n,
        lambda n: ["no", "not"] if n == 1 else ["not", "no"],
        lambda n: {"words": [frozenset({"not", str(n)})]},
        lambda n: re.compile("no" * n).search,
        lambda n: lambda text: text * n,
        lambda n: np.arange(5000) == 2000 + n,
        lambda n: pd.Series({f"word{n}": 1.0}),
        Slotted,
    ],
)
def test_a_parameter_counts_by_its_value(make):
    first, again, other = (plugin_hash(Holding(make(n))) for n in [1, 1, 2])
    assert first == again != other


@pytest.mark.parametrize("kind", [str, Path])
def test_a_file_that_a_parameter_names_counts_by_its_contents(tmp_path, kind):
    for name, words in [("a", "not"), ("b", "not"), ("c", "never")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "words").write_text(words)
    first, moved, edited = (plugin_hash(Holding(kind(tmp_path / name / "words"))) for name in "abc")
    assert first == moved != edited


class Hostile:
    def __getattribute__(self, name):
        raise RuntimeError(name)

    def __repr__(self):
        raise RuntimeError


def test_odd_objects_have_a_hash_and_hide_no_other_setting():
    def odd():
        circle, deep = [], []
        circle.append(circle)
        for _ in range(5000):
            deep = [deep]
        others = [threading.Lock(), (n for n in [1]), sys.stderr, os.environ, object(), 10**5000]
        return [circle, deep, Hostile(), "\ud800\0/x.txt", Path("\0"), *others]

    assert all(
        re.fullmatch("[0-9a-f]{12}", plugin_hash(one)) for one in [*odd(), None, len, Holding]
    )
    first, again, other = (plugin_hash(Holding([*odd(), n])) for n in [1, 1, 2])
    assert first == again != other


def test_a_subclass_of_a_built_in_detector_has_a_hash_of_its_own():
    class Subclass(EnglishDetector):
        pass

    assert plugin_hash(Subclass()) != plugin_hash(EnglishDetector())


def test_built_in_plugins_are_known_by_their_files_wherever_they_lie(tmp_path):
    here = python(HASH_BUILT_IN, tmp_path, PYTHONHASHSEED="1")
    count = len(here) // 2
    assert here[:count] == here[count:]
    assert len(set(here)) == count
    for package in [negprobe_detectors, negprobe_perturbations]:
        shutil.copytree(package.__path__[0], tmp_path / package.__name__)
    words = tmp_path / "negprobe_detectors" / "data" / "english.toml"
    words.write_bytes(words.read_bytes().replace(b"\n", b"\r\n"))
    assert python(HASH_BUILT_IN, tmp_path, PYTHONHASHSEED="2") == here
    words.write_bytes(words.read_bytes() + b"# edited\n")
    assert not set(python(HASH_BUILT_IN, tmp_path)) & set(here)
