import json
import shutil
import subprocess
import sys

import pytest
import torch
from transformers import MarianConfig, MarianMTModel

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.translators.huggingface.engine import Engine
from negprobe.translators.huggingface.transformers import TransformersTranslator

SENTENCES = [f"{who} did not {verb} the cake." for who in ["I", "We"] for verb in ["eat", "bake"]]


def run(model="builtin", **options):
    options = {"perturb": "shuffle", "pair": "en-ja", "device": "cpu"} | options
    return negprobe.run(SENTENCES, model=model, **options)


def test_a_run_on_a_converted_model_imports_neither_torch_nor_transformers(real_run, tmp_path):
    code = f"""
import sys, negprobe
run = negprobe.run({SENTENCES}, perturb="remove", pair="en-ja", model="builtin", no_cache=True, device="cpu")
run.save(sys.argv[1])
print(run.settings["backend"], *sorted({{"torch", "transformers"}} & set(sys.modules)))
"""  # noqa: E501
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "run"], text=True)
    assert output == "ctranslate2\n"


@pytest.mark.parametrize("added_tokens", [0, 2])
def test_a_trained_padding_row_is_kept_in_the_conversion(model_copy, added_tokens):
    model = MarianMTModel.from_pretrained(model_copy, dtype=torch.float32)
    torch.manual_seed(0)
    model.model.shared.weight.data[-1].normal_(std=0.05)
    model.resize_token_embeddings(7000 + added_tokens, mean_resizing=False)
    model.save_pretrained(model_copy)
    results = [run(model_copy, backend=backend) for backend in ["auto", "transformers"]]
    assert results[0].settings["backend"] == "ctranslate2"
    assert results[0].rows.equals(results[1].rows)


def test_an_earlier_release_s_refusal_does_not_count(empty_cache):
    run()
    (folder,) = empty_cache.glob("ctranslate2/*/")
    shutil.rmtree(folder)
    folder.mkdir()
    (folder / "refusal.txt").write_text("its padding embedding is not zero")
    assert run().settings["backend"] == "ctranslate2"


def test_separate_vocabularies_keep_a_model_on_transformers(model_copy):
    (model_copy / "target_vocab.json").write_bytes((model_copy / "vocab.json").read_bytes())
    file = model_copy / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"separate_vocabs": True}))
    for _ in ["when it is found", "when it is remembered"]:
        with pytest.warns(NegprobeWarning, match="separate source and target vocabularies"):
            assert run(model_copy).settings["backend"] == "transformers"
    with pytest.raises(NegprobeError, match="vocabularies; use --backend transformers"):
        run(model_copy, backend="ctranslate2")
    with pytest.raises(NegprobeError, match="vocabularies; drop --dtype int8"):
        run(model_copy, dtype="int8")


def test_a_fault_that_no_rule_foresees_is_found_by_comparing_probabilities(model_copy):
    # The converter gives the decoder as many attention heads as the encoder has.
    config = MarianConfig.from_pretrained(model_copy, decoder_attention_heads=2)
    MarianMTModel.from_pretrained(model_copy, config=config).config.save_pretrained(model_copy)
    with pytest.raises(NegprobeError, match="gives other probabilities"):
        run(model_copy, backend="ctranslate2")


def test_a_damaged_conversion_is_made_again(empty_cache):
    expected = run().rows
    (weights,) = empty_cache.glob("ctranslate2/*/model.bin")
    with weights.open("r+b") as file:
        file.seek(3_000_000)
        file.write(bytes(100_000))
    with pytest.warns(NegprobeWarning, match="is damaged, and is made again"):
        assert run(no_cache=True).rows.equals(expected)


def test_without_room_for_the_conversion_transformers_translates(empty_cache):
    empty_cache.write_text("a file, where a folder should be")
    with pytest.warns(NegprobeWarning) as caught:
        assert run().settings["backend"] == "transformers"
    assert "conversion can't be kept" in str(caught[0].message)


def test_a_gpu_that_only_torch_can_use_goes_to_transformers(monkeypatch):
    for module in ["backends", "huggingface.ctranslate2"]:
        monkeypatch.setattr(
            f"negprobe.translators.{module}.gpu_obstacle", lambda: "it needs cuBLAS"
        )
    monkeypatch.setattr("negprobe.translators.backends.torch_has_gpu", lambda: True)
    asked = []
    monkeypatch.setattr(
        "negprobe.translators.huggingface.transformers.choose_device",
        lambda name: asked.append(name) or torch.device("cpu"),
    )
    with pytest.warns(NegprobeWarning, match="runs on transformers.*it needs cuBLAS"):
        assert run(device="auto").settings["backend"] == "transformers"
    assert asked == ["cuda"]
    options = {"pair": "en-ja", "model": "builtin", "dtype": "int8"}
    assert ", cpu|" in negprobe.evaluate(["No."], ["いいえ。"], **options).signature


def test_a_model_that_a_full_gpu_has_no_room_for_is_a_clear_error(monkeypatch):
    def to(self, device):
        raise torch.AcceleratorError("CUDA error: out of memory")

    monkeypatch.setattr(MarianMTModel, "to", to)
    with pytest.raises(NegprobeError, match="doesn't fit in the GPU's memory"):
        run(backend="transformers")


@pytest.mark.parametrize(
    ("backend", "kind"), [("ctranslate2", Engine), ("transformers", TransformersTranslator)]
)
def test_a_batch_that_runs_out_of_memory_is_halved(backend, kind, monkeypatch):
    expected = run().rows
    generate, sizes, most = kind._generate, [], 3

    def small_memory(self, sources, limit):
        sizes.append(len(sources))
        if len(sources) > most:
            raise RuntimeError("CUDA failed with error out of memory")
        return generate(self, sources, limit)

    monkeypatch.setattr(kind, "_generate", small_memory)
    assert run(backend=backend, no_cache=True).rows.equals(expected)
    assert max(sizes) > most >= sizes[-1]
    most = 0
    with pytest.raises(NegprobeError, match="even one sentence"):
        run(backend=backend, no_cache=True)


def test_int8_is_signed_and_its_noise_is_measured():
    exact, rough = run(), run(dtype="int8")
    assert "|precision:int8|" in rough.signature
    alone = run(dtype="int8", batch_size=1)
    assert rough.counts["noise"] | {"differ_in_polarity": 0} == {
        "sample": len(rough.rows),
        "differ_from_float32": (rough.rows.translation != exact.rows.translation).sum(),
        "differ_in_polarity": 0,
        "change_with_batching": (rough.rows.translation != alone.rows.translation).sum(),
    }
    assert "differ from float32" in repr(rough)
    assert "noise" not in exact.counts


@pytest.mark.filterwarnings("ignore:.*runs on transformers")
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_runs_wherever_it_can(dtype):
    result = run(dtype=dtype, pair="en-zh", perturb="remove", beam=1)
    assert result.settings["precision"] == dtype
    assert result.counts["noise"]["sample"] == len(SENTENCES)
    assert result.rows.negation_lost.any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dtype": "int8", "backend": "transformers"}, "can't compute in int8"),
        ({"dtype": "float61"}, "did you mean 'float16'"),
        ({"dtype": "int8", "model": list, "device": "auto"}, "--dtype has no effect"),
    ],
)
def test_a_precision_that_cannot_be_had_is_refused(options, message):
    with pytest.raises(NegprobeError, match=message):
        run(**options)
