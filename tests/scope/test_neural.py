import itertools
import json
import re
import shutil
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from negprobe import NegprobeError, NegprobeWarning, scope
from negprobe.protocols import Cue
from negprobe.scope import ModelSettings
from negprobe.scope.neural.encoder import WordEncoder, windows
from negprobe.scope.neural.model import load_model
from negprobe.scope.neural.network import Crf, Network

QUICK = ModelSettings(epochs=2, batch_size=8)


class Stop(Exception):
    pass


def stop_after(updates):
    def progress(task, done, total):
        if done == updates:
            raise Stop

    return progress


@pytest.mark.parametrize("kind", ["random", "fine-tuned", "frozen"])
def test_a_model_learns_and_its_folder_works_alone(kind, toy, toy_file, tiny_bert, tmp_path):
    encoder = str(shutil.copytree(tiny_bert, tmp_path / "bert"))
    choices = {
        "random": {},
        "fine-tuned": {"encoder": encoder, "crf": True, "mark_cues": True, "frozen_epochs": 2},
        "frozen": {"encoder": encoder, "frozen": True},
    }
    settings = ModelSettings(epochs=6, batch_size=4, **choices[kind])
    scope.train(toy_file, tmp_path / "out", settings, device="cpu")
    before = WordEncoder.pretrained(replace(settings, encoder=encoder)).model.state_dict()
    shutil.rmtree(encoder)
    folder = (tmp_path / "out").rename(tmp_path / "moved")
    assert {file.suffix for file in folder.rglob("*.*")} == {".json", ".safetensors"}

    resolver = scope.load_resolver(folder, "en", device="cpu")
    assert resolver.annotate(toy) == toy
    text = "well, we do not sing, today."
    ((negation,),) = resolver.resolve([text], [[Cue("not", 12, 15, "clausal")]])
    assert negation.bracketed(text) == "well, [we do] {not} [sing, today]."
    if settings.encoder:
        after = resolver.tagger.network.encoder.model.state_dict()
        assert all(torch.equal(before[name], after[name]) for name in before) == settings.frozen


def test_a_resumed_training_equals_an_unbroken_one(toy_file, tiny_bert, tmp_path):
    settings = replace(QUICK, encoder=str(tiny_bert), mark_cues=True)
    scope.train(toy_file, tmp_path / "whole", settings, device="cpu")
    with pytest.raises(Stop):
        scope.train(toy_file, tmp_path / "broken", settings, device="cpu", progress=stop_after(3))
    with pytest.raises(NegprobeError, match="unfinished"):
        scope.load_resolver(tmp_path / "broken", "en")
    with pytest.raises(NegprobeError, match="another --batch-size"):
        scope.train(toy_file, tmp_path / "broken", replace(settings, batch_size=4))
    with pytest.warns(NegprobeWarning, match="resuming at update 2"):
        scope.train(toy_file, tmp_path / "broken", settings, device="cpu")
    whole, broken = (load_model(tmp_path / name).network for name in ["whole", "broken"])
    torch.testing.assert_close(whole.state_dict(), broken.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("stop", [3, 5])
def test_frozen_epochs_hold_the_encoder_and_resume(stop, toy_file, tiny_bert, tmp_path):
    settings = ModelSettings(str(tiny_bert), epochs=3, frozen_epochs=2)
    scope.train(toy_file, tmp_path / "whole", settings, device="cpu")
    with pytest.raises(Stop):
        scope.train(
            toy_file, tmp_path / "broken", settings, device="cpu", progress=stop_after(stop)
        )
    name = "encoder.layer.0.output.dense.weight"
    pretrained = WordEncoder.pretrained(settings).model.state_dict()[name]
    stored = load_file(tmp_path / "broken/training/checkpoint.safetensors").values()
    assert any(torch.equal(weight, pretrained) for weight in stored)
    with pytest.raises(NegprobeError, match="another --frozen-epochs"):
        scope.train(toy_file, tmp_path / "broken", replace(settings, frozen_epochs=0))
    with pytest.warns(NegprobeWarning, match=f"resuming at update {stop - 1}"):
        scope.train(toy_file, tmp_path / "broken", settings, device="cpu")
    whole, broken = (load_model(tmp_path / one).network for one in ["whole", "broken"])
    torch.testing.assert_close(whole.state_dict(), broken.state_dict())
    assert not torch.equal(whole.encoder.model.state_dict()[name], pretrained)


def test_a_held_encoder_tells_two_marked_cues_of_a_sentence_apart(tiny_bert):
    encoder = WordEncoder.pretrained(ModelSettings(str(tiny_bert), mark_cues=True)).eval()
    batch = [encoder.split(["no", "not"])] * 2, [[1, 0], [0, 1]]
    free = encoder(*batch)
    encoder.hold(True)
    torch.testing.assert_close(encoder(*batch), free)
    assert not torch.allclose(*free)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--frozen-epochs 1", "name one with --encoder"),
        ("--encoder e --frozen-epochs 1 --frozen", "drop one"),
        ("--encoder e --frozen-epochs -1", "give 0 or more"),
        ("--encoder e --frozen-epochs 2 --epochs 2", "give more --epochs"),
    ],
)
def test_frozen_epochs_that_make_no_sense_are_refused(flags, message, cli, toy_file):
    outcome = cli(f"scope train --out m {flags} --input", toy_file)
    assert outcome.status == 2 and message in outcome.err


def test_a_folder_that_stores_no_frozen_epochs_has_none(toy_file, tmp_path):
    trained = scope.train(toy_file, tmp_path / "m", QUICK, device="cpu")
    for name in ["scope.json", "training/recipe.json"]:
        file = tmp_path / "m" / name
        text, found = re.subn(r',\s*"frozen.epochs": \w+', "", file.read_text())
        assert found == 1
        file.write_text(text)
    assert load_model(tmp_path / "m", "cpu").network.settings == QUICK
    with pytest.warns(NegprobeWarning, match="is finished"):
        assert scope.train(toy_file, tmp_path / "m", QUICK, device="cpu") == trained


def test_the_best_epoch_is_kept_and_not_the_last(annotated, toy_file, tmp_path):
    # The better the toy corpus is learnt, the worse this is scored.
    dev = [annotated("[so] [now] [we] [do] {not} [run] , [there] .")]
    scope.write_annotations(tmp_path / "dev", dev)
    settings = ModelSettings(epochs=6, batch_size=4)
    trained = scope.train(toy_file, tmp_path / "m", settings, dev=tmp_path / "dev", device="cpu")
    scores = scope.score(dev, scope.load_resolver(tmp_path / "m", "en").annotate(dev))
    assert scores.scope_tokens.f1 == trained.kept["token_f1"] > trained.validations[-1]["token_f1"]


def test_the_command_trains_once_and_its_model_refuses_misuse(cli, toy_file, tmp_path):
    command = ["scope train --out m --epochs 1 --pos --dev", toy_file, "--input", toy_file]
    first, second = cli(*command), cli(*command)
    assert first.status == 0 and "in the training set too" in first.err
    assert second.out == first.out and "is finished" in second.err
    assert cli("scope predict --model m --lang en --corpus", toy_file).status == 0
    (tmp_path / "raw").write_text("No.")
    assert "without --pos" in cli("scope predict --model m --lang en --input raw").err
    assert "trained on 'en'" in cli("scope predict --model m --lang zh --input raw").err
    (tmp_path / "m/model.safetensors").write_bytes(b"cut")
    assert "damaged" in cli("scope predict --model m --lang en --input raw").err
    (tmp_path / "m/scope.json").write_text(json.dumps({"format_version": 2}))
    assert "upgrade" in cli("scope predict --model m --lang en --input raw").err


def test_a_missing_encoder_leaves_no_folder(cli, toy_file, tmp_path):
    (tmp_path / "empty").mkdir()
    outcome = cli("scope train --out m --encoder empty --input", toy_file)
    assert outcome.status == 2 and "can't load the encoder" in outcome.err
    assert not (tmp_path / "m").exists()


def test_an_encoder_may_lack_no_weights_but_its_pooler(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "bert")
    weights = load_file(tiny_bert / "model.safetensors")

    def load_without(name):
        kept = {key: weight for key, weight in weights.items() if key != name}
        save_file(kept, folder / "model.safetensors")
        return WordEncoder.pretrained(ModelSettings(str(folder)))

    assert load_without("pooler.dense.weight").size == 16
    with pytest.raises(NegprobeError, match=r"no weights for encoder\.layer\.0\.output"):
        load_without("encoder.layer.0.output.dense.weight")


@given(st.integers(1, 80), st.integers(1, 20))
def test_windows_answer_for_every_position_once(length, width):
    found = windows(length, width)
    assert [at for _, kept in found for at in kept] == list(range(length))
    assert all(len(seen) <= width and set(kept) <= set(seen) for seen, kept in found)


def test_the_end_of_a_long_sentence_is_read(tiny_bert):
    encoder = WordEncoder.pretrained(ModelSettings(str(tiny_bert))).eval()
    long, other = (["a", "\u200b", "[SEP]", "b" * 40, *"cde" * 20, last] for last in "xy")
    tail = long[-20:]
    vectors = encoder([encoder.split(s) for s in (long, other, tail)], [[0] * 65] * 2 + [[0] * 20])
    assert vectors.shape[:2] == (3, 65)
    assert not torch.allclose(vectors[0, -1], vectors[1, -1])
    torch.testing.assert_close(vectors[0, -1], vectors[2, 19])


def test_padding_changes_nothing(annotated, toy_file, tiny_bert, tmp_path):
    settings = replace(QUICK, epochs=1, encoder=str(tiny_bert), crf=True)
    scope.train(toy_file, tmp_path / "m", settings, device="cpu")
    network = load_model(tmp_path / "m", "cpu").network.eval()
    sentences = [annotated("[we] {never} [do]"), annotated("so , [we] [do] {not} [sing] at all")]
    batch = [network.example(s, s.negations[0].cue, s.negations[0].scope) for s in sentences]
    alone = sum(network.loss([one]) for one in batch)
    torch.testing.assert_close(2 * network.loss(batch), alone)


def test_the_crf_is_a_distribution_and_decodes_its_likeliest_path():
    torch.manual_seed(0)
    crf, states = Crf(4), 3 * torch.randn(1, 7, 4)
    is_open = torch.tensor([[0, 1, 1, 0, 1, 1, 0]]).bool()
    paths = [
        torch.tensor([[0, a, b, 0, c, d, 0]]) for a, b, c, d in itertools.product(*[[0, 1]] * 4)
    ]
    chances = torch.stack([(-crf.loss(states, is_open, path)).exp() for path in paths])
    assert chances.sum().item() == pytest.approx(1, abs=1e-4)
    assert torch.equal(crf.decode(states, is_open).long(), paths[chances.argmax()])


def test_a_full_gpu_is_one_line_in_training_loading_and_tagging(
    toy, toy_file, tmp_path, monkeypatch
):
    def full(*_):
        raise torch.AcceleratorError("CUDA error: out of memory")

    def fails(method, task, work):
        with monkeypatch.context() as patch:
            patch.setattr(Network, method, full)
            with pytest.raises(NegprobeError, match=f"memory ran out while {task}.*--device cpu"):
                work()

    def train():
        scope.train(toy_file, tmp_path, QUICK, device="cpu")

    fails("to", "loading", train)
    fails("loss", "training", train)
    train()
    fails("to", "loading", lambda: load_model(tmp_path))
    fails("decode", "resolving", lambda: scope.load_resolver(tmp_path, "en").annotate(toy))
