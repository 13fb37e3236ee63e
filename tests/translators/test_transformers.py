import json

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import MarianMTModel, MarianTokenizer

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.model_files import weights_hash

SENTENCES = [
    "He is not answering the phone.",
    "not He is answering the phone.",
    "Stop!",
    "We waited for an hour in the cold, but the doctor did not come to the house.",
    "I can not swim.",
]


def directly(folder, sentences, **options):
    tokenizer = MarianTokenizer.from_pretrained(folder)
    model = MarianMTModel.from_pretrained(folder, dtype=torch.float32)
    outputs = (
        model.generate(**tokenizer(text, return_tensors="pt"), **options) for text in sentences
    )
    return [tokenizer.decode(output[0], skip_special_tokens=True) for output in outputs]


def texts(sentences, **options):
    return [result.text for result in negprobe.translate(sentences, **options)]


def edit_json(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_bytes()))))


def edit_weights(folder, change):
    weights = load_file(folder / "model.safetensors")
    change(weights)
    save_file(weights, folder / "new", metadata={"format": "pt"})
    (folder / "new").replace(folder / "model.safetensors")


@pytest.mark.parametrize("backend", ["auto", "transformers"])
@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("pair", ["en-ja", "en-zh"])
def test_batched_translations_equal_transformers_called_directly(pair, beam, backend):
    expected = directly(builtin_models()[pair], SENTENCES, num_beams=beam)
    options = {"beam": beam, "device": "cpu", "backend": backend}
    assert texts(SENTENCES, pair=pair, model="builtin", **options) == expected


def test_batches_side_by_side_give_the_same_translations_and_restore_the_threads():
    expected = texts(SENTENCES, pair="en-ja", model="builtin")
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        options = {"backend": "transformers", "batch_size": 1, "no_cache": True}
        assert texts(SENTENCES, pair="en-ja", model="builtin", **options) == expected
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)


def test_a_checkpoints_own_search_settings_are_not_used(model_copy):
    expected = texts(SENTENCES, pair="en-ja", model="builtin")
    odd = {"num_beams": 12, "max_length": 4, "repetition_penalty": 9.0, "forced_eos_token_id": 0}
    edit_json(model_copy / "generation_config.json", lambda config: config | odd)
    assert texts(SENTENCES, pair="en-ja", model=model_copy) == expected


def test_what_the_model_must_not_see_is_not_sent():
    with pytest.warns(NegprobeWarning, match="longer than"):
        results = negprobe.translate(["", "?!", "dog " * 600], pair="en-ja", model="builtin")
    assert [(one.text, one.status) for one in results] == [
        ("", "empty"),
        ("?!", "empty"),
        ("", "too_long"),
    ]


def test_a_curly_apostrophe_translates_like_a_straight_one():
    curly, straight = texts(["It’s Tom’s  dog.", "It's Tom's dog."], pair="en-ja", model="builtin")
    assert curly == straight


def test_control_tokens_in_a_sentence_are_text(model_copy, monkeypatch):
    seen = []
    generate = MarianMTModel.generate

    def spy(self, **arguments):
        seen.append(arguments["input_ids"].tolist())
        return generate(self, **arguments)

    monkeypatch.setattr(MarianMTModel, "generate", spy)
    options = {"pair": "en-ja", "model": model_copy, "no_cache": True}
    expected = texts(["Type </s> or <pad> here."], backend="transformers", **options)
    assert texts(["Type </s> or <pad> here."], backend="ctranslate2", **options) == expected
    (ids,) = seen[-1]
    assert ids.index(0) == len(ids) - 1
    assert MarianTokenizer.from_pretrained(model_copy).pad_token_id not in ids


@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
def test_output_that_never_ends_is_truncated_and_the_model_suspect(model_copy, backend):
    edit_weights(model_copy, lambda weights: weights["final_logits_bias"][0, :1].fill_(-1e4))
    with pytest.warns(NegprobeWarning, match="seems broken"):
        (result,) = negprobe.translate(
            ["I can not swim."], pair="en-ja", model=model_copy, backend=backend
        )
    assert result.status == "truncated"


def test_output_in_another_script_is_warned_of(model_copy):
    with pytest.warns(NegprobeWarning, match="not made for en-zh"):
        negprobe.translate(["Hello."], pair="en-zh", model=model_copy)


def add_head(folder, make):
    edit_weights(
        folder,
        lambda weights: weights.update({"lm_head.weight": make(weights["model.shared.weight"])}),
    )


@pytest.mark.parametrize(
    ("backend", "make"), [("ctranslate2", torch.randn_like), ("transformers", torch.zeros_like)]
)
def test_a_stale_head_is_tied_and_the_run_says_so(model_copy, backend, make):
    torch.manual_seed(0)
    add_head(model_copy, make)
    expected = texts(SENTENCES, pair="en-ja", model="builtin")
    for _ in ["when it is found", "when it is remembered"]:
        with pytest.warns(NegprobeWarning, match="stale lm_head") as caught:
            assert texts(SENTENCES, pair="en-ja", model=model_copy, backend=backend) == expected
        assert len(caught) == 1
    # Gibberish that was cached before the head was tied is under the hash of the files.
    with pytest.warns(NegprobeWarning):
        run = negprobe.run(
            SENTENCES, perturb="remove", pair="en-ja", model=model_copy, backend=backend
        )
    assert run.settings["weights"] != weights_hash(model_copy)


@pytest.mark.parametrize("is_declared", [False, True])
def test_a_head_that_was_trained_apart_is_kept(model_copy, is_declared):
    torch.manual_seed(0)
    add_head(model_copy, lambda shared: shared + 0.03 * torch.randn_like(shared))
    if is_declared:
        edit_json(
            model_copy / "config.json", lambda config: config | {"tie_word_embeddings": False}
        )
        tables = [f"model.{side}.embed_tokens.weight" for side in ["encoder", "decoder"]]
        edit_weights(
            model_copy,
            lambda weights: weights.update(
                {key: weights["model.shared.weight"].clone() for key in tables}
            ),
        )
    found = texts(SENTENCES, pair="en-ja", model=model_copy, backend="ctranslate2")
    assert found == directly(model_copy, SENTENCES)
    assert found != texts(SENTENCES, pair="en-ja", model="builtin")


def test_missing_weights_are_refused(model_copy):
    edit_weights(model_copy, lambda weights: weights.pop("model.encoder.layers.0.fc1.weight"))
    with pytest.raises(NegprobeError, match="lacks weights"):
        negprobe.translate(["Hello."], pair="en-ja", model=model_copy)


@pytest.mark.parametrize("file", ["model.safetensors", "source.spm", "vocab.json", "config.json"])
def test_a_damaged_file_is_a_clear_error(model_copy, file):
    (model_copy / file).write_text("<html>Access denied</html>")
    with pytest.raises(NegprobeError, match="the model"):
        negprobe.translate(["Hello."], pair="en-ja", model=model_copy)


@pytest.fixture
def multilingual(model_copy):
    """The two rarest tokens become language codes."""

    def rename(vocabulary):
        *_, first, second, _pad = sorted(vocabulary, key=vocabulary.get)
        vocabulary[">>jpn<<"], vocabulary[">>ain<<"] = vocabulary.pop(first), vocabulary.pop(second)
        return vocabulary

    edit_json(model_copy / "vocab.json", rename)
    return model_copy


@pytest.mark.parametrize(("prefix", "used"), [(None, ">>jpn<<"), (">>ain<<", ">>ain<<")])
def test_the_language_prefix_is_sent_and_signed(multilingual, prefix, used):
    run = negprobe.run(
        SENTENCES[:1], perturb="shuffle", pair="en-ja", model=multilingual, prefix=prefix
    )
    expected = directly(multilingual, [f"{used} {source}" for source in run.rows.source])
    assert list(run.rows.translation) == expected
    assert f"prefix:{used}" in run.signature


def test_a_prefix_that_the_model_lacks_is_refused(multilingual):
    with pytest.raises(NegprobeError, match="one of >>ain<< >>jpn<<"):
        negprobe.translate(["Hello."], pair="en-zh", model=multilingual)
