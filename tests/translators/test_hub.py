"""The real hub client, against a hub on loopback that serves folders."""

import hashlib
import json
import shutil
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import peft
import pytest
import torch
from ctranslate2.converters import TransformersConverter
from huggingface_hub import constants
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, MarianMTModel

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.training.base import find_base
from negprobe.translators.backends import locate
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.model_files import weights_hash

SENTENCES = ["I do not know.", "He is not answering the phone."]


def digest(data):
    return hashlib.sha1(data).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.path.partition("?")[0].removeprefix("/api/models")
        _, owner, model, action, revision, *file = map(unquote, path.split("/"))
        name, file = f"{owner}/{model}", "/".join(file)
        self.server.asked.add(file)
        revisions = self.server.models.get(name, {})
        commits = {digest(bytes(folder)): folder for folder in revisions.values()}
        folder = (revisions | commits).get(revision)
        if owner == "status":
            return self.answer(int(model), {})
        if self.server.gated.get(name) in {file, "*"}:
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        if not revisions:
            return self.answer(401, {"X-Error-Code": "RepoNotFound"})
        if not folder:
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        files = {each.name: each.read_bytes() for each in folder.iterdir()}
        headers = {"X-Repo-Commit": digest(bytes(folder))}
        if action == "tree":
            tree = [
                {"type": "file", "path": each, "size": len(data), "oid": digest(data)}
                for each, data in files.items()
            ]
            return self.answer(200, headers, json.dumps(tree).encode())
        if file not in files:
            return self.answer(404, headers | {"X-Error-Code": "EntryNotFound"})
        return self.answer(200, headers | {"ETag": digest(files[file])}, files[file])

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.models, server.gated = set(), {}, {}
        url = f"http://127.0.0.1:{server.server_port}"
        files = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def translate(model, pair="en-ja"):
    return negprobe.translate(SENTENCES, pair=pair, model=model)


def online_and_offline(model, monkeypatch):
    online = translate(model)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert translate(model) == online
    return online


def test_the_recommended_checkpoint_is_downloaded_and_then_works_offline(
    hub, model_copy, monkeypatch
):
    # It is stored as fugumt is: float16, in a .bin file.
    torch.save(load_file(model_copy / "model.safetensors"), model_copy / "pytorch_model.bin")
    (model_copy / "model.safetensors").unlink()
    (model_copy / "tf_model.h5").write_text("weights for another library")
    hub.models["staka/fugumt-en-ja"] = {"main": model_copy}
    assert online_and_offline(None, monkeypatch) == translate("builtin")
    assert "pytorch_model.bin" in hub.asked
    assert "tf_model.h5" not in hub.asked


def test_a_revision_is_pinned_and_signed(hub, monkeypatch):
    old, new = builtin_models()["en-ja"], builtin_models()["en-zh"]
    hub.models["team/mt"] = {"main": new, "v1": old, "refs/pr/3": old}
    assert translate("team/mt", "en-zh") == translate("builtin", "en-zh")
    for revision in ["refs/pr/3", digest(bytes(old))]:
        assert translate(f"team/mt@{revision}") == translate("builtin")
    with pytest.raises(NegprobeError, match="has no revision 'v2'"):
        translate("team/mt@v2")
    with pytest.raises(NegprobeError, match="nothing after @"):
        translate("team/mt@")
    assert online_and_offline("team/mt@v1", monkeypatch) == translate("builtin")
    run = negprobe.run(SENTENCES, perturb="remove", pair="en-ja", model="team/mt@v1")
    assert "|model:team/mt@v1|" in run.signature


@pytest.mark.parametrize("withheld", ["*", "model.safetensors"])
def test_a_gated_model_is_named_as_such(hub, withheld):
    hub.models["team/mt"], hub.gated["team/mt"] = {"main": builtin_models()["en-ja"]}, withheld
    with pytest.raises(NegprobeError, match=r"'team/mt' is gated; accept its terms.*HF_TOKEN"):
        translate("team/mt")


def test_a_wrong_name_is_not_blamed_on_the_network(hub):
    with pytest.raises(
        NegprobeError, match=r"no such model\); check the name or, if it is private"
    ):
        translate("team/other")
    with pytest.warns(NegprobeWarning, match="biblical"), pytest.raises(NegprobeError):
        translate("team/opus-mt-en-jap@refs/pr/3")


def test_a_failed_download_is_told_in_plain_words(hub, monkeypatch):
    with pytest.raises(NegprobeError, match=r"\(the hub or a proxy refused access, HTTP 403\);"):
        translate("status/403")
    with pytest.raises(NegprobeError, match=r"\(the hub answered with an error, HTTP 418\);"):
        translate("status/418")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.warns(NegprobeWarning, match=r"downloaded \(HF_HUB_OFFLINE is set\)\. Using"):
        translate(None)


def test_an_adapter_and_the_revision_of_its_base_come_from_the_hub(hub, tmp_path, monkeypatch):
    base = builtin_models()["en-ja"]
    torch.manual_seed(0)
    config = peft.LoraConfig(r=2, lora_alpha=6, target_modules=["v_proj"], init_lora_weights=False)
    peft.get_peft_model(MarianMTModel.from_pretrained(base), config).save_pretrained(tmp_path / "a")
    expected = weights_hash(locate(Pair("en", "ja"), tmp_path / "a")[1])
    config.base_model_name_or_path, config.revision = "team/base", "v1"
    config.save_pretrained(tmp_path / "a")
    hub.models["team/adapter"] = {"main": tmp_path / "a"}
    hub.models["team/base"] = {"main": builtin_models()["en-zh"], "v1": base}
    for offline in [False, True]:
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        assert weights_hash(locate(Pair("en", "ja"), "team/adapter")[1]) == expected
    assert expected != weights_hash(base)


def test_a_converted_model_comes_from_the_hub(hub, model_copy, tmp_path, monkeypatch):
    TransformersConverter(str(model_copy)).convert(str(tmp_path / "converted"))
    for file in model_copy.glob("*.spm"):
        shutil.copy(file, tmp_path / "converted")
    hub.models["team/mt-ct2"] = {"main": tmp_path / "converted"}
    assert online_and_offline("team/mt-ct2", monkeypatch) == translate("builtin")


def test_a_chat_model_brings_its_shards_and_template_and_no_duplicate(hub, chat_model, tmp_path):
    folder = shutil.copytree(chat_model, tmp_path / "chat")
    (folder / "model.safetensors").rename(folder / "consolidated.safetensors")
    (folder / "pytorch_model.bin").write_text("the same weights")
    AutoModelForCausalLM.from_pretrained(chat_model).save_pretrained(folder, max_shard_size="60KB")
    hub.models["team/chat"] = {"v1": folder}
    options = {"pair": "en-de", "backend": "transformers", "max_tokens": 4}
    with warnings.catch_warnings(action="ignore", category=NegprobeWarning):
        found = negprobe.translate(SENTENCES, model="team/chat@v1", **options)
        assert found == negprobe.translate(SENTENCES, model=chat_model, **options)
    assert sum(file.startswith("model-") for file in hub.asked) > 1
    assert not {"consolidated.safetensors", "pytorch_model.bin"} & hub.asked


def test_shards_of_any_name_are_hashed(tmp_path):
    index = {"weight_map": {"lm_head.weight": "part-1.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    (tmp_path / "part-1.safetensors").write_text("before")
    before = weights_hash(tmp_path)
    (tmp_path / "part-1.safetensors").write_text("after")
    assert weights_hash(tmp_path) != before


def test_the_base_of_a_fine_tuning_has_the_licence_of_its_card(hub, model_copy, tmp_path):
    hub.models["someone/en-ja"] = {"v1": model_copy}
    base = find_base("someone/en-ja@v1", Pair("en", "ja"), tmp_path / "out")
    assert (base.name, base.licence) == ("someone/en-ja@v1", "cc-by-sa-4.0")
