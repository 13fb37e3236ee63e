"""Folders that users made with CTranslate2's own converters. test_families has other families."""

import json
import shutil

import ctranslate2
import numpy as np
import pytest
import yaml
from ctranslate2.converters import OpusMTConverter, TransformersConverter
from safetensors.numpy import load_file
from sentencepiece import SentencePieceProcessor

import negprobe
from negprobe import NegprobeError
from negprobe.translators.catalogue import builtin_models

ORIGINAL = builtin_models()["en-ja"]
SIDES = ["source.spm", "target.spm"]
SENTENCES = ["He is not answering the phone.", "Stop!", "We did not type </s> or <pad>."]
REFERENCES = ["彼は電話に出ない。", "止まれ。", "打たなかった。"]


def translate(model, **options):
    return negprobe.translate(SENTENCES, **{"pair": "en-ja", "model": model} | options)


def convert(out, quantization=None):
    TransformersConverter(str(ORIGINAL), copy_files=SIDES).convert(str(out), None, quantization)
    return out


@pytest.fixture
def converted(tmp_path):
    return convert(tmp_path / "converted")


def write_opus_mt(folder):
    """Write the built-in model as Marian itself stores one, without the pad token."""
    folder.mkdir()
    old = {k: v.astype("float32") for k, v in load_file(ORIGINAL / "model.safetensors").items()}
    new = {"Wemb": old["model.shared.weight"][:-1]}
    new["decoder_ff_logit_out_b"] = old["final_logits_bias"][:, :-1]
    for side, depth in [("encoder", 3), ("decoder", 2)]:
        for layer in range(depth):
            linears = {f"ffn_@{n}": f"fc{n}" for n in "12"}
            norms = {"ffn_ffn": "final"}
            blocks = {"self": "self_attn"} | (
                {"context": "encoder_attn"} if side == "decoder" else {}
            )
            for block, theirs in blocks.items():
                linears |= {
                    f"{block}_@{p[0]}": f"{theirs}.{p}_proj" for p in ["q", "k", "v", "out"]
                }
                norms[f"{block}_Wo"] = theirs
            to, of = f"{side}_l{layer + 1}_", f"model.{side}.layers.{layer}."
            for name, theirs in linears.items():
                new[to + name.replace("@", "W")] = old[f"{of}{theirs}.weight"].T.copy()
                new[to + name.replace("@", "b")] = old[f"{of}{theirs}.bias"][None]
            for name, theirs in norms.items():
                new[f"{to}{name}_ln_scale"] = old[f"{of}{theirs}_layer_norm.weight"][None]
                new[f"{to}{name}_ln_bias"] = old[f"{of}{theirs}_layer_norm.bias"][None]
    transformer = {"heads": 4, "dim-ffn": 512, "ffn-activation": "swish", "no-projection": False}
    transformer |= {"preprocess": "", "postprocess": "dan", "postprocess-emb": "d"}
    transformer |= {"decoder-autoreg": "self-attention", "guided-alignment-layer": "last"}
    config = {f"transformer-{name}": value for name, value in transformer.items()}
    config |= {"type": "transformer", "enc-depth": 3, "dec-depth": 2, "dim-emb": 192}
    config |= {"tied-embeddings-all": True, "dim-vocabs": [6999, 6999]}
    new["special:model.yml"] = np.frombuffer(yaml.dump(config).encode() + b"\0", "int8")
    np.savez(folder / "opus.npz", **new)
    *pieces, _pad = json.loads((ORIGINAL / "vocab.json").read_bytes())
    lines = (f"{json.dumps(piece, ensure_ascii=False)}: {n}\n" for n, piece in enumerate(pieces))
    (folder / "opus.vocab.yml").write_text("".join(lines), "utf-8")
    decoder = {"relative-paths": True, "models": ["opus.npz"], "vocabs": ["opus.vocab.yml"] * 2}
    (folder / "decoder.yml").write_text(yaml.dump(decoder | {"beam-size": 4, "normalize": 1}))
    for side in SIDES:
        shutil.copy(ORIGINAL / side, folder)
    return folder


def assert_equals_the_original(folder):
    assert translate(folder) == translate("builtin")
    found, expected = (
        negprobe.evaluate(SENTENCES, REFERENCES, pair="en-ja", model=model)
        for model in [folder, "builtin"]
    )
    assert found.perplexity == pytest.approx(expected.perplexity, rel=1e-3)
    assert "|backend:ctranslate2|precision:float32|" in found.signature


def test_a_converted_marian_translates_and_scores_as_its_original(converted):
    assert_equals_the_original(converted)
    (result,) = negprobe.translate(["dog " * 300], pair="en-ja", model=converted)
    assert result.status == "too_long"


def test_an_opus_mt_conversion_gets_one_end_token_and_the_parents_tokenizer(tmp_path):
    native = write_opus_mt(tmp_path / "opus")
    OpusMTConverter(str(native)).convert(str(native / "converted"))
    assert_equals_the_original(native / "converted")


def test_a_quantised_model_runs_and_is_signed_as_it_is_stored(converted, tmp_path):
    folder = convert(tmp_path / "int8", "int8")
    rough, exact = (
        negprobe.run(SENTENCES[:1], perturb="shuffle", pair="en-ja", model=model, batch_size=1)
        for model in [folder, converted]
    )
    assert "|precision:int8|" in rough.signature
    assert rough.settings["weights"] != exact.settings["weights"]
    source, target = (SentencePieceProcessor(model_file=str(folder / side)) for side in SIDES)
    model = ctranslate2.Translator(str(folder))
    for row in rough.rows.itertuples():
        pieces = [*source.encode(row.source, out_type=str), "</s>"]
        (result,) = model.translate_batch([pieces], beam_size=4)
        assert row.translation == target.decode_pieces(result.hypotheses[0])


def test_a_language_token_is_sent_and_signed(converted, model_copy):
    pieces = json.loads((converted / "shared_vocabulary.json").read_bytes())
    pieces[-2:] = [">>jpn<<", ">>ain<<"]
    (converted / "shared_vocabulary.json").write_text(json.dumps(pieces))
    numbers = {piece: number for number, piece in enumerate([*pieces, "<pad>"])}
    (model_copy / "vocab.json").write_text(json.dumps(numbers))
    found, expected = (
        negprobe.evaluate(SENTENCES, REFERENCES, pair="en-ja", model=model)
        for model in [converted, model_copy]
    )
    assert "|prefix:>>jpn<<" in found.signature
    assert found.perplexity == pytest.approx(expected.perplexity, rel=1e-3)
    with pytest.raises(NegprobeError, match="one of >>ain<< >>jpn<<"):
        translate(converted, pair="en-zh")


def test_what_cannot_be_run_is_a_clear_error(converted):
    with pytest.raises(NegprobeError, match="converted for CTranslate2; drop --backend"):
        translate(converted, backend="transformers")
    shutil.copy(builtin_models()["en-zh"] / "target.spm", converted)
    with pytest.raises(NegprobeError, match="doesn't fit its vocabulary"):
        translate(converted)
    (converted / "target.spm").write_bytes(b"")
    with pytest.raises(NegprobeError, match="doesn't fit its vocabulary"):
        translate(converted)
    (converted / "target.spm").unlink()
    with pytest.raises(NegprobeError, match=r"has no tokenizer.*source\.spm and target\.spm"):
        translate(converted)
    (converted / "shared_vocabulary.json").write_text('["</s>"]')
    with pytest.raises(NegprobeError, match="differ in size"):
        translate(converted)
    (converted / "model.bin").write_bytes((converted / "model.bin").read_bytes()[:50_000])
    with pytest.raises(NegprobeError, match="cut short"):
        translate(converted)
    (converted / "model.bin").unlink()
    with pytest.raises(NegprobeError, match=r"has no model\.bin"):
        translate(converted)
