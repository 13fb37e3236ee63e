"""The work on a sentence is bounded, and a model's folder is never mixed or misread."""

import json
from pathlib import Path

import pytest

from negprobe import NegprobeError, NegprobeWarning, scope
from negprobe.plugins import load_detector
from negprobe.scope.neural.network import Vocabulary
from negprobe.scope.resolver import MAX_CHARACTERS, MAX_CUES, Resolver, is_resolvable

QUICK = scope.ModelSettings(epochs=1)


class Unused:
    def detect(self, text):
        raise AssertionError("the detector was called")

    def tag(self, instances, progress):
        raise AssertionError("the tagger was called")


@pytest.mark.parametrize("flags", ["", "--json"])
def test_a_document_on_one_line_is_refused_unless_it_is_split(cli, flags):
    text = "He is not here. " * 1000
    Path("a.txt").write_text(f"Yes.\n{text}\n")
    refused = cli(f"scope predict --lang en --input a.txt {flags}")
    assert (refused.status, refused.out) == (2, "")
    assert "sentence 2 has 16,000 characters" in refused.err
    split = cli(f"scope predict --lang en --input a.txt --split-sentences {flags}").out
    assert len(split.splitlines()) == 1001
    assert len(split) < 20 * len(text)


def test_the_refusal_comes_before_the_work():
    with pytest.raises(NegprobeError, match="10,001 characters"):
        Resolver("unused", "en", Unused(), Unused()).resolve(["No.", "a" * (MAX_CHARACTERS + 1)])
    resolver, count = Resolver("unused", "zh", Unused()), MAX_CUES + 1
    with pytest.raises(NegprobeError, match="101 cues"):
        resolver.resolve(["我不去。", "我不去，" * count])
    negations = tuple(scope.Negation({at: "不"}) for at in range(count))
    with pytest.raises(NegprobeError, match="101 cues"):
        resolver.annotate([scope.Sentence(("不",) * count, negations)])


def test_a_sentence_at_both_limits_is_resolved():
    text, detector = (
        ("I do not go, " * MAX_CUES).ljust(MAX_CHARACTERS),
        load_detector("default", "en"),
    )
    [negations] = scope.load_resolver("rule", "en").resolve([text])
    assert len(negations) == MAX_CUES
    assert is_resolvable(text, detector.detect(text).cues)
    for longer in [f"{text} ", f"{text.strip()} not"]:
        assert not is_resolvable(longer, detector.detect(longer).cues)


def test_a_model_that_arrived_while_this_one_loaded_is_not_replaced(
    toy_file, tmp_path, monkeypatch
):
    out, weights = tmp_path / "model", []

    def another_process(*given):
        monkeypatch.undo()
        scope.train(toy_file, out, QUICK, device="cpu")
        weights.append((out / "model.safetensors").read_bytes())
        return Vocabulary.of(*given)

    monkeypatch.setattr(Vocabulary, "of", another_process)
    with pytest.raises(NegprobeError, match="another --seed"):
        scope.train(toy_file, out, scope.ModelSettings(epochs=1, seed=1), device="cpu")
    assert [(out / "model.safetensors").read_bytes()] == weights


def test_a_changed_weight_or_a_missing_key_is_damage(toy_file, tmp_path):
    out = tmp_path / "model"
    scope.train(toy_file, out, QUICK, device="cpu")
    weights = bytearray((out / "model.safetensors").read_bytes())
    weights[-1] ^= 1
    (out / "model.safetensors").write_bytes(weights)
    with pytest.raises(NegprobeError, match="is damaged"):
        scope.load_resolver(out, "en")

    description = json.loads((out / "scope.json").read_bytes())
    del description["hash"]
    (out / "scope.json").write_text(json.dumps(description))
    assert scope.load_resolver(out, "en").resolve(["We do not sing."])[0]
    with pytest.warns(NegprobeWarning, match="is finished"):
        scope.train(toy_file, out, QUICK, device="cpu")
    del description["training"]["device"]
    (out / "scope.json").write_text(json.dumps(description))
    with pytest.raises(NegprobeError, match="is damaged"):
        scope.train(toy_file, out, QUICK, device="cpu")
