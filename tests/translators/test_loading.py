import json
import os
import shutil

import pytest
import torch

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions


def test_without_the_hub_the_builtin_model_is_used_and_the_run_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.warns(NegprobeWarning, match="staka/fugumt-en-ja could not be downloaded"):
        run = negprobe.run(["I do not know."], perturb="remove", pair="en-ja")
    assert run.settings["model"] == "builtin-en-ja"
    assert "built-in" in run.warnings[0]


@pytest.mark.parametrize(("pair", "model"), [("en-ja", "staka/fugumt-en-ja"), ("en-de", None)])
def test_a_named_model_or_another_pair_gets_no_substitute(pair, model, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(NegprobeError, match="could not be downloaded"):
        negprobe.translate(["Hello."], pair=pair, model=model)


def test_a_known_bad_checkpoint_is_warned_of(model_copy):
    folder = model_copy.rename(model_copy.with_name("opus-mt-en-jap"))
    with pytest.warns(NegprobeWarning, match="biblical.*staka/fugumt-en-ja is recommended"):
        negprobe.translate(["Hello."], pair="en-ja", model=folder)


def test_a_model_trained_for_another_pair_is_refused():
    with pytest.raises(NegprobeError, match="trained for en-ja"):
        negprobe.translate(["Hello."], pair="en-zh", model=builtin_models()["en-ja"])


def info_of(folder, **options):
    with open_translator(Pair("en", "ja"), ModelOptions(model=folder, **options), []) as translator:
        assert translator.is_identified
        return translator.info


def test_tokenizer_and_configuration_have_a_hash_apart_from_the_weights(model_copy):
    infos = [info_of(model_copy)]
    assert (
        info_of(model_copy, backend="transformers", no_cache=True).tokenizer == infos[0].tokenizer
    )
    for name in ["vocab.json", "config.json", "tokenizer_config.json"]:
        (model_copy / name).write_bytes((model_copy / name).read_bytes() + b" ")
        infos.append(info_of(model_copy, backend="transformers"))
    shutil.copy(builtin_models()["en-zh"] / "target.spm", model_copy)
    infos.append(info_of(model_copy, backend="transformers"))
    assert len({info.tokenizer for info in infos}) == len(infos)
    assert len({info.weights for info in infos}) == 1


class Trap:
    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return os.mkdir, (str(self.mark),)


def test_code_in_a_checkpoint_is_never_run(model_copy, tmp_path):
    mark = tmp_path / "ran"
    (model_copy / "own.py").write_text(f"import os; os.mkdir({str(mark)!r})")
    config = json.loads((model_copy / "config.json").read_bytes())
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"}
    (model_copy / "config.json").write_text(json.dumps(config))
    assert negprobe.translate(["Hello."], pair="en-ja", model=model_copy)[0].status == "ok"
    (model_copy / "model.safetensors").unlink()
    torch.save({"weight": Trap(mark)}, model_copy / "pytorch_model.bin")
    with pytest.raises(NegprobeError, match="can't be loaded"):
        negprobe.translate(["Hello."], pair="en-ja", model=model_copy)
    assert not mark.exists()
