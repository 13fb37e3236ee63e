"""Tiny random models with each family's real tokenizer, against its documented use."""

import json
import math
import shutil
import string
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
import torch
import transformers as hf
from ctranslate2.converters import TransformersConverter
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from sentencepiece import SentencePieceProcessor

import negprobe
from negprobe import NegprobeError
from negprobe.translators.catalogue import builtin_models

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

SENTENCES = ["He is not in.", "We do not go."]
REFERENCES = ["Er ist nicht da.", "Wir gehen nicht."]
LETTERS = ["▁", *string.ascii_letters, ".", ":"]
FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>", *LETTERS]
SIZES = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
SIZES |= {f"{side}_ffn_dim": 32 for side in ["encoder", "decoder"]}
SIZES |= {f"{side}_attention_heads": 2 for side in ["encoder", "decoder"]}
T5_PREFIX = "translate English to German: "


def scored(tokens):
    return [(token, -1.0) for token in tokens]


def t5(folder):
    tokenizer = hf.T5Tokenizer(vocab=scored(["<pad>", "</s>", "<unk>", *LETTERS]), extra_ids=0)
    config = hf.T5Config(
        vocab_size=len(tokenizer), d_model=32, d_kv=16, d_ff=32, num_layers=1, num_heads=2,
        decoder_start_token_id=0, initializer_factor=5.0,
    )  # fmt: skip
    config.task_specific_params = {"translation_en_to_de": {"prefix": T5_PREFIX}}
    return tokenizer, config


def m2m100(folder):
    spm = str(builtin_models()["en-ja"] / "source.spm")
    pieces = SentencePieceProcessor(model_file=spm).encode(SENTENCES + REFERENCES, out_type=str)
    tokens = dict.fromkeys([*FAIRSEQ, *(piece for line in pieces for piece in line)])
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    tokenizer = hf.M2M100Tokenizer(str(folder / "vocab.json"), spm)
    return tokenizer, hf.M2M100Config(vocab_size=len(tokens) + 108, **SIZES)


def nllb(folder):
    tokenizer = hf.NllbTokenizer(vocab={token: i for i, token in enumerate(FAIRSEQ)})
    return tokenizer, hf.M2M100Config(vocab_size=len(tokenizer), **SIZES)


def mbart(folder):
    tokenizer = hf.MBartTokenizer(vocab=scored(FAIRSEQ))
    return tokenizer, hf.MBartConfig(vocab_size=len(tokenizer), **SIZES)


def mbart50(folder):
    tokenizer = hf.MBart50Tokenizer(vocab=scored(FAIRSEQ[1:]))
    return tokenizer, hf.MBartConfig(vocab_size=len(tokenizer), decoder_start_token_id=2, **SIZES)


def save(family, folder):
    tokenizer, config = family(folder)
    torch.manual_seed(0)
    hf.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return hf.AutoTokenizer.from_pretrained(folder), hf.AutoModelForSeq2SeqLM.from_pretrained(
        folder
    )


@pytest.fixture
def generate_calls(monkeypatch):
    calls = []
    generate = hf.GenerationMixin.generate

    def spy(self, **arguments):
        output = generate(self, **arguments)
        calls.append((arguments["input_ids"].tolist(), output.tolist()))
        return output

    monkeypatch.setattr(hf.GenerationMixin, "generate", spy)
    return calls


@pytest.mark.parametrize(
    ("family", "source", "target", "forcing"),
    [
        (t5, None, None, None),
        (m2m100, "fr", "de", "forced_bos_token_id"),
        (nllb, "fra_Latn", "deu_Latn", "forced_bos_token_id"),
        (mbart, "fr_XX", "de_DE", "decoder_start_token_id"),
        (mbart50, "fr_XX", "de_DE", "forced_bos_token_id"),
    ],
)
def test_a_family_translates_and_scores_as_its_documentation_says(
    family, source, target, forcing, tmp_path, generate_calls
):
    tokenizer, model = save(family, tmp_path)
    # Not from English, which is each tokenizer's default.
    pair, text, options = "en-de", T5_PREFIX + SENTENCES[0], {}
    if source:
        tokenizer.src_lang, tokenizer.tgt_lang = source, target
        code = tokenizer.convert_tokens_to_ids("__de__" if family is m2m100 else target)
        pair, text, options = "fr-de", SENTENCES[0], {forcing: code}
    result = negprobe.evaluate(
        SENTENCES[:1], REFERENCES[:1], pair=pair, model=tmp_path, beam=1, backend="transformers"
    )
    (inputs,), (output,) = generate_calls[-1]

    batch = tokenizer(text, text_target=REFERENCES[0], return_tensors="pt")
    pad = tokenizer.pad_token_id
    expected = model.generate(
        input_ids=batch.input_ids,
        max_new_tokens=12,
        suppress_tokens=[pad],
        forced_eos_token_id=None,
        **options,
    )[0].tolist()
    assert inputs == batch.input_ids[0].tolist()
    assert output[: len(expected)] == expected
    assert f"prefix:{f'{source},{target}' if source else T5_PREFIX.strip()}" in result.signature

    logits = model(**batch).logits[0].index_fill(-1, torch.tensor(pad), -math.inf)
    labels = batch.labels[0].masked_fill(batch.labels[0] == options.get(forcing, -1), -100)
    loss = torch.nn.functional.cross_entropy(logits, labels).item()
    assert math.log(result.perplexity) == pytest.approx(loss, rel=1e-4)


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("family", [t5, m2m100, nllb, mbart, mbart50])
def test_ctranslate2_translates_and_scores_a_family_as_transformers_does(family, beam, tmp_path):
    save(family, tmp_path)
    pair = "en-de" if family is t5 else "fr-de"
    sentences = [*SENTENCES, *REFERENCES, "A </s> b."]
    results, perplexities = [], []
    for backend in ["ctranslate2", "transformers"]:
        options = {"pair": pair, "model": tmp_path, "beam": beam, "backend": backend}
        results.append(negprobe.translate(sentences, **options))
        perplexities.append(negprobe.evaluate(SENTENCES, REFERENCES, **options).perplexity)
    assert results[0] == results[1]
    assert math.log(perplexities[0]) == pytest.approx(math.log(perplexities[1]), rel=1e-4)


@pytest.mark.parametrize("family", [t5, m2m100, nllb, mbart, mbart50])
def test_a_family_that_the_user_converted_translates_as_its_original(family, tmp_path):
    original, converted = tmp_path / "original", tmp_path / "converted"
    original.mkdir()
    tokenizer, model = save(family, original)
    # The converter goes by these, which the published checkpoints have.
    if family is m2m100:
        tokenizer.add_special_tokens({"extra_special_tokens": list(tokenizer.lang_token_to_id)})
    tokenizer.bos_token = tokenizer.bos_token or tokenizer.cls_token
    tokenizer.save_pretrained(original)
    model.config.normalize_before = True
    if family is mbart50:
        model.config.tokenizer_class = "MBart50Tokenizer"
    model.config.save_pretrained(original)
    copied = "sentencepiece.bpe.model" if family is m2m100 else "tokenizer.json"
    TransformersConverter(str(original), copy_files=[copied]).convert(str(converted))
    options = {"pair": "en-de", "prefix": T5_PREFIX} if family is t5 else {"pair": "fr-de"}
    sentences = [*SENTENCES, *REFERENCES]
    expected, found = (
        negprobe.translate(sentences, model=folder, **options) for folder in [original, converted]
    )
    assert found == expected
    expected, found = (
        negprobe.evaluate(SENTENCES, REFERENCES, model=folder, **options)
        for folder in [original, converted]
    )
    assert found.signature.partition("|prefix:")[2] == expected.signature.partition("|prefix:")[2]
    # A score from the user's conversion leaves the pad token its share.
    assert math.log(found.perplexity) == pytest.approx(math.log(expected.perplexity), rel=0.02)


def test_each_family_loads_with_only_the_declared_dependencies(tmp_path):
    """The published mBART-50 has no tokenizer.json, and reading its other file needs protobuf."""
    folders = [tmp_path / family.__name__ for family in [t5, m2m100, nllb, mbart, mbart50]]
    for folder in folders:
        folder.mkdir()
        save(globals()[folder.name], folder)
    for folder in folders[-2:]:
        (folder / "tokenizer.json").unlink()
        shutil.copy(builtin_models()["en-ja"] / "source.spm", folder / "sentencepiece.bpe.model")
        (folder / "tokenizer_config.json").write_text(
            json.dumps(
                {"tokenizer_class": "MBart50Tokenizer" if "50" in folder.name else "MBartTokenizer"}
            )
        )
        config = hf.AutoConfig.from_pretrained(folder, vocab_size=7100)
        hf.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    installed = plain_install()
    absent = [
        module
        for module, owners in metadata.packages_distributions().items()
        if installed.isdisjoint(map(canonicalize_name, owners))
    ]
    assert {"ray", "pytest"} <= set(absent)
    code = f"""
import sys
sys.modules.update(dict.fromkeys(set({absent}) - set(sys.modules)))
import negprobe, negprobe.translators.huggingface.adapters
options = {{"pair": "en-de", "backend": "ctranslate2", "beam": 1}}
for folder in sys.argv[1:]:
    print(len(negprobe.translate(["No."], model=folder, **options)))
"""
    result = subprocess.run([sys.executable, "-c", code, *folders], capture_output=True, text=True)
    assert result.stdout == "1\n" * len(folders), result.stderr


def plain_install():
    """Name the distributions that `pip install .` brings."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    waiting = [(line, "") for line in project["project"]["dependencies"]]
    seen = {("negprobe", "")}
    while waiting:
        line, extra = waiting.pop()
        needed = Requirement(line)
        if not needed.marker or needed.marker.evaluate({"extra": extra}):
            parts = {(canonicalize_name(needed.name), part) for part in ["", *needed.extras]} - seen
            seen |= parts
            waiting += [
                (more, part) for name, part in parts for more in metadata.requires(name) or []
            ]
    return {name for name, _ in seen}


def test_t5_needs_a_prefix_for_a_task_that_it_does_not_name(tmp_path, generate_calls):
    tokenizer, _ = save(t5, tmp_path)
    with pytest.raises(NegprobeError, match="'translate English to Japanese:'"):
        negprobe.translate(SENTENCES, pair="en-ja", model=tmp_path)
    negprobe.translate(
        ["A </s> b."], pair="en-ja", model=tmp_path, prefix="to ja:", backend="transformers"
    )
    (inputs,), _ = generate_calls[-1]
    assert tokenizer.decode(inputs).startswith("to ja: A")
    assert inputs.count(tokenizer.eos_token_id) == 1


def test_a_language_code_can_be_chosen_and_a_missing_one_is_refused(tmp_path):
    save(nllb, tmp_path)
    run = negprobe.run(
        SENTENCES[:1], perturb="remove", pair="en-zh", model=tmp_path, prefix="zho_Hant"
    )
    assert run.settings["prefix"] == "eng_Latn,zho_Hant"
    with pytest.raises(NegprobeError, match=r"no one language code for 'ko'.* kor_Hang"):
        negprobe.translate(SENTENCES, pair="en-ko", model=tmp_path)


def test_a_folder_without_a_tokenizer_or_a_decoder_is_refused(tmp_path):
    save(t5, tmp_path)
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(NegprobeError, match=r"has no tokenizer\.json"):
        negprobe.translate(SENTENCES, pair="en-de", model=tmp_path)
    hf.NllbTokenizer(vocab={token: i for i, token in enumerate(FAIRSEQ)}).save_pretrained(tmp_path)
    with pytest.raises(NegprobeError, match="has tokens that its weights lack"):
        negprobe.translate(SENTENCES, pair="en-de", model=tmp_path)
    hf.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(NegprobeError, match="of type 'bert'"):
        negprobe.translate(SENTENCES, pair="en-de", model=tmp_path)
