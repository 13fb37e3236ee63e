"""Batches and the memory budget. benchmarks/memory.py measures what they really take."""

import threading
from dataclasses import replace

import pytest

from negprobe.languages import Pair
from negprobe.translators.backends import load_folder, locate
from negprobe.translators.huggingface import engine, transformers
from negprobe.translators.huggingface.memory import BUDGET_BYTES, Budget, Footprint
from negprobe.translators.options import ModelOptions

PAIR = Pair("en", "ja")
SENTENCES = [f"We did not eat {number} cakes." for number in range(400)]


def batch_sizes(backend, monkeypatch):
    """Give the translator, and the largest batch that it translates and scores."""
    options = ModelOptions(backend=backend, device="cpu")
    translator = load_folder(*locate(PAIR, "builtin"), PAIR, options)
    translated, scored = [], []

    def spy(sizes):
        return lambda sources, _: sizes.append(len(sources)) or [[0]] * len(sources)

    monkeypatch.setattr(translator, "_generate", spy(translated))
    monkeypatch.setattr(translator, "_force", spy(scored))
    translator.translate(SENTENCES)
    translator.score(SENTENCES, ["いいえ。"] * len(SENTENCES))
    assert sum(translated) == sum(scored) == len(SENTENCES)
    return translator, max(translated), max(scored)


@pytest.mark.parametrize(
    ("backend", "cores"),
    [("ctranslate2", 1), ("ctranslate2", 8), ("ctranslate2", 192), ("transformers", 2)],
)
def test_the_logits_of_a_large_vocabulary_stay_within_the_budget(backend, cores, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", str(cores))
    for module in [engine, transformers]:
        monkeypatch.setattr(
            module, "Footprint", lambda *sizes: replace(Footprint(*sizes), vocabulary=250_000)
        )
    translator, translated, scored = batch_sizes(backend, monkeypatch)
    beams, tokens = 4 * translated, 8 * scored
    assert translator._copies * max(beams, tokens) * 250_000 * 4 <= BUDGET_BYTES["cpu"] / 4
    assert translated >= 8
    if backend == "ctranslate2":
        assert min(cores, 16) <= translator._copies * translator._threads <= min(cores, 20)


def test_a_small_vocabulary_keeps_its_batches_and_a_core_for_each(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    translator, translated, _ = batch_sizes("ctranslate2", monkeypatch)
    assert translator._copies == 8
    assert translated >= 6000 // 4 // 16


def test_a_batch_waits_for_room_and_an_oversized_one_runs_alone():
    budget, started = Budget(10), threading.Event()

    def oversized():
        with budget.holding(99):
            started.set()

    with budget.holding(6), budget.holding(3):
        threading.Thread(target=oversized).start()
        assert not started.wait(0.05)
    assert started.wait(60)
