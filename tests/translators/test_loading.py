import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from safetensors.torch import load_file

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


@pytest.fixture
def hub(model_copy):
    """A hub on loopback whose checkpoint is stored as fugumt is: float16, in a .bin file."""
    torch.save(load_file(model_copy / "model.safetensors"), model_copy / "pytorch_model.bin")
    (model_copy / "model.safetensors").unlink()
    (model_copy / "tf_model.h5").write_text("weights for another library")
    files = {file.name: file.read_bytes() for file in model_copy.iterdir()}
    ids = {name: hashlib.sha1(data).hexdigest() for name, data in files.items()}
    tree = [
        {"type": "file", "path": name, "size": len(files[name]), "oid": ids[name]} for name in files
    ]

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rpartition("/")[2]
            body = json.dumps(tree).encode() if "/tree/" in self.path else files.get(name)
            server.asked.add(name)
            self.send_response(404 if body is None else 200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", ids.get(name, "none"))
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            return body or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_recommended_checkpoint_is_downloaded_and_then_works_offline(hub, tmp_path):
    (expected,) = negprobe.translate(["I do not know."], pair="en-ja", model="builtin")
    for offline in "01":
        result = subprocess.run(
            [sys.executable, "-m", "negprobe", "translate", "--pair", "en-ja", "--input", "-"],
            input="I do not know.\n",
            capture_output=True,
            encoding="utf-8",
            env=os.environ
            | {
                "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
                "HF_HOME": str(tmp_path / "hf"),
                "HF_HUB_CACHE": str(tmp_path / "hf" / "hub"),
                "HF_HUB_OFFLINE": offline,
            },
        )
        assert (result.returncode, result.stdout) == (0, expected.text + "\n"), result.stderr
        assert "built-in" not in result.stderr
    assert "pytorch_model.bin" in hub.asked
    assert "tf_model.h5" not in hub.asked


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


@pytest.mark.parametrize("file", ["adapter_config.json", "adapter_model.safetensors"])
def test_an_adapter_is_refused_though_the_base_model_is_cached(model_copy, file):
    negprobe.translate(["Hello."], pair="en-ja", model=model_copy)
    (model_copy / file).write_text("{}")
    for backend in ["auto", "ctranslate2", "transformers"]:
        with pytest.raises(NegprobeError, match=r"PEFT adapter.*merge_and_unload"):
            negprobe.translate(["Hello."], pair="en-ja", model=model_copy, backend=backend)


@pytest.fixture
def adapter(model_copy):
    (model_copy / "adapter_config.json").write_text("{}")


def test_an_adapter_on_the_hub_is_refused(adapter, hub, tmp_path):
    variables = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": "0"}
    variables |= {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf" / "hub")}
    flags = "-m negprobe translate --pair en-ja --model some/model --input -"
    command, environment = [sys.executable, *flags.split()], os.environ | variables
    result = subprocess.run(command, input=b"No.", capture_output=True, env=environment)
    assert result.returncode == 2
    assert b"PEFT adapter" in result.stderr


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
