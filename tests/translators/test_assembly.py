"""PEFT adapters, and Trainer checkpoints whose tokenizer is in the parent."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import peft
import pytest
import torch
import transformers as hf
from safetensors.torch import load_file, save_file

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.translators.backends import locate
from negprobe.translators.cache import upkeep
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.huggingface import adapters
from negprobe.translators.model_files import is_decoder_only, setup_hash, weights_hash

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")

SENTENCES = ["He is not answering the phone.", "I can not swim.", "We did not buy the cake."]
PAIR = Pair("en", "ja")


def texts(model):
    return [result.text for result in negprobe.translate(SENTENCES, pair="en-ja", model=model)]


def identity(model):
    """Give the hashes that the signature and the cache key have of a model."""
    _, folder = locate(PAIR, model)
    return weights_hash(folder), setup_hash(folder)


def lora(**settings):
    settings = {"r": 2, "lora_alpha": 6, "target_modules": ["v_proj"]} | settings
    return peft.LoraConfig(init_lora_weights=False, **settings)


def save_adapter(base, out, config, tokens=None):
    """Return the adapted model, unmerged."""
    torch.manual_seed(0)
    network = hf.MarianMTModel.from_pretrained(base, dtype=torch.float32)
    if tokens:
        network.resize_token_embeddings(tokens, mean_resizing=False)
    adapted = peft.get_peft_model(network, config).eval()
    for name, weights in adapted.named_parameters():
        if "modules_to_save" in name:
            weights.data += 0.02 * torch.randn_like(weights)
        elif "lora_embedding" in name:
            weights.data *= 0.1
    adapted.save_pretrained(out)
    return adapted


def directly(adapted, base):
    tokenizer = hf.MarianTokenizer.from_pretrained(base)
    outputs = (adapted.generate(**tokenizer(text, return_tensors="pt")) for text in SENTENCES)
    return [tokenizer.decode(output[0], skip_special_tokens=True) for output in outputs]


def edit_config(adapter, **changes):
    file = adapter / "adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


def change_weights(file):
    weights = load_file(file)
    weights[max(weights)] = weights[max(weights)] + 0.01
    save_file(weights, file.with_name("new"), metadata={"format": "pt"})
    file.with_name("new").replace(file)


def listing(folder):
    return {file: file.stat().st_ctime_ns for file in [folder, *folder.rglob("*")]}


@pytest.fixture
def adapter(model_copy, tmp_path):
    save_adapter(model_copy, tmp_path / "runs" / "adapter", lora())
    return tmp_path / "runs" / "adapter"


@pytest.mark.parametrize(
    ("settings", "tokens"),
    [
        ({"target_modules": ["v_proj", "lm_head"]}, None),
        ({"target_modules": ["v_proj", "embed_tokens"]}, None),
        ({"modules_to_save": ["lm_head"]}, None),
        ({}, 7002),
    ],
)
def test_an_adapter_translates_as_peft_does(model_copy, tmp_path, settings, tokens):
    adapted = save_adapter(model_copy, tmp_path / "adapter", lora(**settings), tokens)
    before = listing(tmp_path)
    assert texts(tmp_path / "adapter") == directly(adapted, model_copy) != texts("builtin")
    assert listing(tmp_path) == before


def test_the_hashes_follows_the_adapter_the_base_and_the_tokenizer(adapter, model_copy):
    identities = [identity(adapter)]
    for file in [adapter / "adapter_model.safetensors", model_copy / "model.safetensors"]:
        change_weights(file)
        identities.append(identity(adapter))
    edit_config(adapter, lora_alpha=0.5)
    identities.append(identity(adapter))
    (model_copy / "vocab.json").write_bytes((model_copy / "vocab.json").read_bytes() + b" ")
    identities.append(identity(adapter))
    assert len(set(identities)) == len(identities)


def test_runs_at_once_merge_once_and_the_result_is_mended_and_cleared(
    adapter, empty_cache, monkeypatch
):
    merge, merges = adapters.merge, []
    monkeypatch.setattr(adapters, "merge", lambda *given: merges.append(merge(*given)))
    with ThreadPoolExecutor(3) as pool:
        ((_, folder),) = set(pool.map(locate, [PAIR] * 3, [adapter] * 3))
    assert len(merges) == 1
    weights = (folder / "model.safetensors").read_bytes()
    (folder / "model.safetensors").write_bytes(weights[:-9])
    with pytest.warns(NegprobeWarning, match="is damaged, and is made again"):
        locate(PAIR, adapter)
    assert (folder / "model.safetensors").read_bytes() == weights
    upkeep.clear(everything=True)
    assert not folder.exists()


def test_a_base_is_found_from_where_the_training_began(adapter):
    expected = locate(PAIR, adapter)[1] / "model.safetensors"
    edit_config(adapter, base_model_name_or_path="./marian")
    assert (locate(PAIR, adapter)[1] / "model.safetensors").read_bytes() == expected.read_bytes()


def test_an_adapter_beside_whole_weights_is_applied_once(adapter, model_copy):
    expected = locate(PAIR, adapter)[1] / "model.safetensors"
    shutil.copytree(adapter, model_copy, dirs_exist_ok=True)
    with pytest.warns(NegprobeWarning, match="a whole model and a PEFT adapter"):
        _, folder = locate(PAIR, model_copy)
    assert (folder / "model.safetensors").read_bytes() == expected.read_bytes()


def test_the_adapter_of_a_decoder_only_model_becomes_such_a_model(tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = hf.LlamaConfig(vocab_size=64, num_hidden_layers=1, tie_word_embeddings=True, **sizes)
    hf.LlamaForCausalLM(config).save_pretrained(tmp_path / "base")
    network = hf.LlamaForCausalLM.from_pretrained(tmp_path / "base")
    adapted = peft.get_peft_model(network, lora(target_modules=["v_proj", "lm_head"]))
    adapted.save_pretrained(tmp_path / "run" / "checkpoint-5")
    for place in ["base", "run"]:
        for file in ["tokenizer.json", "chat_template.jinja"]:
            (tmp_path / place / file).write_text(place)
    name, folder = locate(PAIR, tmp_path / "run" / "checkpoint-5")
    assert is_decoder_only(folder, name)
    assert (folder / "chat_template.jinja").read_text() == "run"
    ids = torch.tensor([[9, 3, 40]])
    found = hf.AutoModelForCausalLM.from_pretrained(folder)(ids).logits
    assert torch.allclose(found, adapted(ids).logits, atol=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"base_model_name_or_path": None}, "names no base model"),
        ({"base_model_name_or_path": "/gone/base"}, "base_model_name_or_path.*'/gone/base' is not"),
        ({"base_model_name_or_path": "adapter"}, "an adapter of itself"),
        ({"target_modules": ["v_proj", "q_proj"]}, "only one of them has .*q_proj"),
        ({"layers_to_transform": [0]}, "only one of them has .*v_proj"),
        ({"r": 4}, "can't be merged into its base"),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(adapter, empty_cache, changes, message):
    edit_config(adapter, **changes)
    with pytest.raises(NegprobeError, match=message):
        texts(adapter)
    assert not list(empty_cache.glob("assembled/*/"))


def test_a_learnt_prompt_and_half_an_adapter_are_refused(adapter, model_copy):
    prompt = peft.PrefixTuningConfig(num_virtual_tokens=2, base_model_name_or_path=str(model_copy))
    prompt.save_pretrained(adapter)
    with pytest.raises(NegprobeError, match="is a learnt prompt"):
        texts(adapter)
    (adapter / "adapter_model.safetensors").rename(model_copy / "adapter_model.safetensors")
    with pytest.raises(NegprobeError, match=r"no readable adapter_config\.json"):
        texts(model_copy)


@pytest.fixture
def checkpoint(model_copy):
    folder = model_copy / "checkpoint-500"
    folder.mkdir()
    for name in ["config.json", "generation_config.json", "model.safetensors"]:
        (model_copy / name).rename(folder / name)
    return folder


def test_a_checkpoint_takes_its_own_weights_and_the_parents_tokenizer(checkpoint, empty_cache):
    shutil.copy(builtin_models()["en-zh"] / "model.safetensors", checkpoint.parent)
    before = listing(checkpoint.parent)
    assert texts(checkpoint) == texts("builtin")
    upkeep.clear(everything=True)
    assert listing(checkpoint.parent) == before
    identities = [identity(checkpoint)]
    change_weights(checkpoint / "model.safetensors")
    identities.append(identity(checkpoint))
    vocabulary = checkpoint.parent / "vocab.json"
    vocabulary.write_bytes(vocabulary.read_bytes() + b" ")
    assert len({*identities, identity(checkpoint)}) == 3


def test_the_tokenizer_of_an_unrelated_parent_is_not_taken(checkpoint):
    with pytest.raises(NegprobeError, match=r"has no source\.spm"):
        texts(shutil.copytree(checkpoint, checkpoint.with_name("download")))
    hf.T5Config().save_pretrained(checkpoint.parent)
    with pytest.raises(NegprobeError, match=r"has no source\.spm"):
        texts(checkpoint)
