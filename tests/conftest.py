import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import settings

import negprobe
from negprobe.catalogue import builtin_models
from negprobe.protocols import ModelInfo, Translation

# The tests give the same result with or without a network.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["MPLBACKEND"] = "agg"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SENTENCES = [
    "He is not answering the phone.",
    "I like tea.",
    "We didn't buy anything.",
    "She can't swim yet.",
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
