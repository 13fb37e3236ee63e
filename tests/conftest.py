import itertools
import os
import platform
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

import negprobe
from negprobe.protocols import ModelInfo, Translation
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.devices import torch_has_gpu

# The tests give the same result with or without a network.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["MPLBACKEND"] = "agg"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The folders and files of `pytest -m quick`. They train nothing, and start no Ray or browser.
QUICK = (
    *("analysis/", "detectors/", "perturbations/", "screening/"),
    *("api/test_run", "api/test_audit", "api/test_evaluate", "api/test_protocols"),
    *("checks/test_outcomes", "checks/test_suite", "checks/test_scores"),
    *("reading/test_text", "reading/test_formats", "reading/test_s", "reading/test_cleaning"),
    *("runs/test_formats", "runs/test_floor", "reporting/test_findings"),
    *("scope/test_resolver", "scope/test_scoring"),
    *("translators/test_backends", "translators/test_exchange", "translators/test_other_toolkits"),
)

SENTENCES = [
    "He is not answering the phone.",
    "I like tea.",
    "We didn't buy anything.",
    "She can't swim yet.",
]
SUBJECTS = {"I": "我", "You": "你", "We": "我们", "They": "他们"}
VERBS = {"buy": "买", "sell": "卖", "want": "要", "like": "喜欢", "eat": "吃"}
THINGS = {
    "rice": "米饭",
    "fish": "鱼",
    "bread": "面包",
    "eggs": "鸡蛋",
    "meat": "肉",
    "cake": "蛋糕",
}
TOY_PAIRS = [
    (f"{who} {cue}{verb} {thing}.", f"{SUBJECTS[who]}{bu}{VERBS[verb]}{THINGS[thing]}。")
    for who, (cue, bu), verb, thing in itertools.product(
        SUBJECTS, [("do ", ""), ("do not ", "不")], VERBS, THINGS
    )
]


class TableTranslator:
    """Translates by look-up, for cases that are worked out on paper."""

    def __init__(self, table, default=None, name="table"):
        self.table, self.default, self.info, self.seen = table, default, ModelInfo(name), []

    def translate(self, sentences):
        self.seen += sentences
        results = [self.table.get(sentence, self.default) for sentence in sentences]
        return [Translation(one) if isinstance(one, str) else one for one in results]


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def table_translator():
    return TableTranslator


@pytest.fixture(scope="session")
def real_run():
    """All three experiments on the built-in en-ja model."""
    return negprobe.run(
        SENTENCES, perturb=["shuffle", "remove", "npi"], pair="en-ja", model="builtin"
    )


@pytest.fixture
def model_copy(tmp_path):
    """A real Marian folder that a test may alter, with nothing of negprobe's own in it."""
    folder = shutil.copytree(builtin_models()["en-ja"], tmp_path / "marian")
    (folder / "negprobe.json").unlink()
    return folder


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in an empty folder."""
    from negprobe.cli import main

    monkeypatch.chdir(tmp_path)

    def call(command, *more):
        with pytest.raises(SystemExit) as stop:
            main([*command.split(), *map(str, more)])
        return Outcome(stop.value.code, *capsys.readouterr())

    return call


def write_toy_pairs(path):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in TOY_PAIRS), "utf-8")
    return path


@pytest.fixture
def pairs(tmp_path):
    """A model-written en-zh toy corpus."""
    return write_toy_pairs(tmp_path / "pairs.tsv")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """An empty cache, so that Sockeye's side environments are built as on a user's first run."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEGPROBE_CACHE", str(folder))
        yield folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NEGPROBE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def trained_sockeye(tmp_path_factory):
    """The folder of a toy model that real Sockeye trained, by generation."""
    from negprobe.cli import main

    home = tmp_path_factory.mktemp("sockeye")
    corpus = write_toy_pairs(home / "pairs.tsv")

    def folder(generation):
        if generation == 2 and (sys.platform, platform.machine()) != ("linux", "x86_64"):
            pytest.skip(
                "Sockeye 2 needs MXNet 1.9.1, which has a working wheel for x86-64 Linux only"
            )
        backend = "sockeye2" if generation == 2 else "sockeye"
        out = home / f"{backend} モデル"
        if not out.exists():
            flags = f"train --pair en-zh --backend {backend} --preset tiny --epochs 50 --device cpu"
            with pytest.raises(SystemExit, match="0"):
                main([*flags.split(), "--input", str(corpus), "--out", str(out)])
        return out

    return folder


@pytest.fixture(params=[3, 2], ids=["sockeye3", "sockeye2"])
def sockeye_model(request, trained_sockeye):
    return trained_sockeye(request.param)


@pytest.fixture
def sockeye_copy(trained_sockeye, tmp_path):
    """A Sockeye 3 folder that a test may alter."""
    return shutil.copytree(trained_sockeye(3), tmp_path / "copy", symlinks=True)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.relative_to(Path(__file__).parent).as_posix().startswith(QUICK):
            item.add_marker(pytest.mark.quick)
        if item.get_closest_marker("gpu") and not torch_has_gpu():
            item.add_marker(pytest.mark.skip(reason="torch sees no GPU"))
        # One worker takes all the Sockeye tests, so that the toy models are trained once.
        if item.path.name == "test_sockeye.py":
            item.add_marker(pytest.mark.xdist_group("sockeye"))
