"""The corpora are model-written toys."""

import itertools
import string
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from negprobe import NegprobeError, NegprobeWarning, scope
from negprobe.protocols import silent
from negprobe.scope import ModelSettings, Negation, Sentence
from negprobe.scope.neural.model import load_model
from negprobe.scope.training import TrainingData, train_model
from negprobe.training import marian
from negprobe.training.marian.loop import Trainer
from negprobe.training.marian.model import Preset, build_network
from negprobe.training.recipe import read_presets
from negprobe.translators.devices import choose_device

pytestmark = pytest.mark.gpu

TOY = [
    Sentence(
        (start, who, "do", "not", verb, ",", when, "."),
        (Negation({3: "not"}, {1: who, 2: "do", 4: verb, 6: when}),),
    )
    for start, who, verb, when in itertools.product(
        ["well", "so"], ["we", "you"], ["sing", "swim"], ["today", "here"]
    )
]
DATA = TrainingData(TOY, [], "en")


@pytest.fixture(scope="module")
def encoder(device, tmp_path_factory):
    """A real BERT with random weights, whose subwords are letters."""
    folder = tmp_path_factory.mktemp("bert")
    letters = [start + letter for start in ["", "##"] for letter in string.ascii_lowercase]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ",", ".", *letters]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return str(folder)


def test_a_marian_model_learns_to_copy(device, tmp_path):
    lines = [[token, 0] for token in range(2, 11)] * 130
    pairs = list(zip(lines, lines, strict=True))
    preset = Preset(**read_presets(Path(marian.__file__).with_name("presets.toml"))["tiny"])
    torch.manual_seed(0)
    network = build_network(12, preset).to(choose_device(device))
    trainer = Trainer(network, pairs[50:], pairs[:50], replace(preset, epochs=12), None, 0)
    assert (
        trainer.fit(tmp_path / "checkpoint", tmp_path, silent).best_perplexity < 2
    )  # guessing gives 3
    assert (tmp_path / "model.safetensors").exists()


@pytest.mark.parametrize("has_encoder", [False, True])
def test_a_scope_model_learns_and_also_runs_on_the_cpu(device, encoder, has_encoder, tmp_path):
    more = {"encoder": encoder, "crf": True, "mark_cues": True} if has_encoder else {}
    trained = train_model(DATA, tmp_path, ModelSettings(epochs=6, batch_size=4, **more), device)
    assert (trained.device == "cpu") == (device == "cpu")
    for place in {device, "cpu"}:
        assert scope.load_resolver(tmp_path, "en", device=place).annotate(TOY) == TOY


def test_a_resumed_scope_training_equals_an_unbroken_one(device, encoder, tmp_path):
    def interrupt(task, done, total):
        if done == 3:
            raise KeyboardInterrupt

    settings = ModelSettings(encoder, epochs=2, batch_size=8)
    train_model(DATA, tmp_path / "whole", settings, device)
    with pytest.raises(KeyboardInterrupt):
        train_model(DATA, tmp_path / "broken", settings, device, interrupt)
    with pytest.warns(NegprobeWarning, match="resuming at update 2"):
        train_model(DATA, tmp_path / "broken", settings, device)
    whole, broken = (load_model(tmp_path / name, "cpu").network for name in ["whole", "broken"])
    torch.testing.assert_close(whole.state_dict(), broken.state_dict(), rtol=0, atol=1e-4)


def test_a_gpu_that_fills_up_in_training_is_one_line(limit_memory, tmp_path):
    def fill_up(task, done, total):
        if task == "Loading":
            limit_memory(20_000_000)

    data = TrainingData(TOY * 1000, [], "en")
    with pytest.raises(NegprobeError, match="the GPU's memory ran out"):
        train_model(data, tmp_path, ModelSettings(epochs=1, batch_size=16_000), "cuda", fill_up)
