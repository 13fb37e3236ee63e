"""Fine-tuning small Marian checkpoints that are laid out as published ones are."""

import itertools
import json
import math
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from sentencepiece import SentencePieceProcessor
from transformers import GenerationConfig, MarianConfig, MarianMTModel, MarianTokenizer

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.reading.parallel import Example, ParallelText
from negprobe.training import marian
from negprobe.training.base import find_base
from negprobe.training.marian.finetuning import load_base
from negprobe.training.marian.loop import Trainer, encode
from negprobe.training.marian.model import Schedule
from negprobe.training.settings import MOST_EPOCHS, suit_epochs, suit_rate
from negprobe.training.subwords import learn_subwords
from negprobe.translators.catalogue import builtin_models

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

PAIR = Pair("en", "zh")
HANS, HANT = ">>cmn_Hans<<", ">>cmn_Hant<<"
LAYOUTS = ["opus", "fugumt", "untied", "separate"]
SCHEDULE = Schedule(0.1, 1.0, 0, warmup_steps=5, batch_tokens=400, epochs=1, checkpoint_steps=9)


@pytest.fixture
def examples(twins_together):
    return list(ParallelText((twins_together,), PAIR))


@pytest.fixture
def checkpoint(examples, tmp_path):
    """Build a random model. Its token ids are shuffled, so they are not SentencePiece's own."""

    def build(layout, seed=0, positions=64):
        # A random model's translation runs on to the last position.
        folder = tmp_path / "private" / f"{layout}-{seed}"
        folder.mkdir(parents=True)
        tokenizer = write_tokenizer(folder, examples, layout)
        is_separate = layout == "separate"
        targets = tokenizer.target_encoder if is_separate else tokenizer.encoder
        pad = targets["<pad>"]
        ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
        sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
        torch.manual_seed(seed)
        config = MarianConfig(
            vocab_size=len(tokenizer.encoder),
            decoder_vocab_size=len(targets),
            d_model=16,
            max_position_embeddings=positions,
            share_encoder_decoder_embeddings=not is_separate,
            tie_word_embeddings=layout != "untied",
            init_std=0.2,
            dropout=0.1,
            **{f"{side}_{key}": n for side in ["encoder", "decoder"] for key, n in sizes.items()},
            **ids,
        )
        network = MarianMTModel(config)
        network.final_logits_bias.normal_()
        network.lm_head.weight.data[pad] = 0 if layout == "opus" else 0.3
        network.generation_config = GenerationConfig(num_beams=12, max_length=512, **ids)
        network.save_pretrained(folder)
        if layout == "fugumt":
            torch.save(network.half().state_dict(), folder / "pytorch_model.bin")
            (folder / "model.safetensors").unlink()
            older = {"dtype": "float16", "num_beams": 12, "_name_or_path": str(folder)}
            edit_json(folder / "config.json", older)
        (folder / "README.md").write_text("---\nlicense: apache-2.0\n---\n")
        return folder

    return build


def write_tokenizer(folder, examples, layout):
    pieces = []
    for place, side in enumerate(["source", "target"]):
        model = learn_subwords([[example[place]] for example in examples], 1, 60, 1.0)
        (folder / f"{side}.spm").write_bytes(model)
        splitter = SentencePieceProcessor(model_proto=model)
        pieces.append([splitter.id_to_piece(number) for number in range(2, len(splitter))])
    is_separate = layout == "separate"
    joint = [*pieces[0], *pieces[1], *([HANS, HANT] if layout == "opus" else [])]
    for name, tokens in zip(
        ["vocab", "target_vocab"], pieces if is_separate else [joint], strict=False
    ):
        order = random.Random(0).sample(sorted(set(tokens)), len(set(tokens)))
        order.insert(len(order) if layout == "opus" else 0, "<pad>")
        numbers = {token: number for number, token in enumerate(["</s>", "<unk>", *order])}
        (folder / f"{name}.json").write_text(json.dumps(numbers))
    languages = {"source_lang": "eng", "target_lang": "zho", "separate_vocabs": is_separate}
    (folder / "tokenizer_config.json").write_text(json.dumps(languages))
    return MarianTokenizer.from_pretrained(folder)


def edit_json(file, changes):
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


def transformers_loss(folder, examples, prefix):
    tokenizer = MarianTokenizer.from_pretrained(folder)
    network = MarianMTModel.from_pretrained(folder, dtype=torch.float32)
    total = tokens = 0
    for source, target in examples:
        text = f"{prefix} {source}" if prefix else source
        batch = tokenizer(text, text_target=target, return_tensors="pt")
        total += network(**batch).loss.item() * batch.labels.numel()
        tokens += batch.labels.numel()
    return total / tokens


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_loss_is_transformers_own_before_and_after(checkpoint, examples, layout, tmp_path):
    base, prefix = checkpoint(layout), HANS if layout == "opus" else None
    before = contents(base)
    loaded = load_base(find_base(base, PAIR, tmp_path / "out"), PAIR, None)
    encoded = encode(examples[::23], loaded.codec, 512)
    trainer = Trainer(loaded.network, [], encoded, SCHEDULE, None, 0, is_fine_tuning=True)
    untouched = transformers_loss(base, examples[::23], prefix)
    assert trainer.validation_loss() == pytest.approx(untouched, rel=1e-5)

    out = tmp_path / "out"
    training = negprobe.train(
        examples, pair="en-zh", init=base, out=out, updates=10, learning_rate=0.02, split="230,8"
    )
    tuned = transformers_loss(out, examples[230:238], prefix)
    assert math.log(training.perplexity) == pytest.approx(tuned, rel=1e-5)
    assert tuned < transformers_loss(base, examples[230:238], prefix) - 0.5
    assert contents(base) == before
    assert contents(out)["generation_config.json"] == before["generation_config.json"]
    assert not [name for name, data in contents(out).items() if bytes(tmp_path) in data]
    if layout == "opus":
        assert not load_file(out / "model.safetensors")["model.shared.weight"][-1].any()


def test_pairs_are_kept_up_to_the_models_own_positions(checkpoint, tmp_path):
    base = checkpoint("opus", positions=512)
    loaded = load_base(find_base(base, PAIR, tmp_path / "out"), PAIR, None)
    each = len(loaded.codec.source_ids("I I")) - len(loaded.codec.source_ids("I"))
    long = [Example("I " * (tokens // each), "我。") for tokens in [500, 520]]
    assert len(encode(long, loaded.codec, loaded.positions)) == 1


def test_a_fine_tuned_model_keeps_its_prefix_and_resumes_exactly(
    checkpoint, examples, tmp_path, monkeypatch
):
    base = checkpoint("opus")
    presets = Path(marian.__file__).with_name("presets.toml")
    often = presets.read_text().replace("checkpoint_steps = 500", "checkpoint_steps = 2")
    (tmp_path / "presets.toml").write_text(often)
    monkeypatch.setattr("negprobe.training.marian.train._PRESETS", tmp_path / "presets.toml")

    def train(out, **more):
        keywords = {"init": base, "prefix": HANT, "updates": 5, "split": "230,9"} | more
        return negprobe.train(examples, pair="en-zh", out=tmp_path / out, **keywords)

    def interrupt(task, done, total):
        if task.startswith("Training") and done > 0.5:
            raise KeyboardInterrupt

    whole = train("whole")
    with pytest.raises(KeyboardInterrupt):
        train("stopped", progress=interrupt)
    # The folder goes on as it began, although the preset is now another.
    (tmp_path / "presets.toml").write_text(often.replace("3e-4", "1e-2"))
    for flag, change in [
        ("init", {"init": checkpoint("opus", seed=1)}),
        ("prefix", {"prefix": HANS}),
        ("learning-rate", {"learning_rate": 0.1}),
    ]:
        with pytest.raises(NegprobeError, match=f"another --{flag}"):
            train("stopped", **change)
    with pytest.warns(NegprobeWarning, match="resuming at update 2"):
        resumed = train("stopped")
    weights = [contents(one.folder)["model.safetensors"] for one in [whole, resumed]]
    assert weights[0] == weights[1]
    assert HANT in negprobe.evaluate(pair="en-zh", model=whole, limit=1).signature


def test_a_repeated_command_keeps_the_card_true_and_a_users_own_readme(
    checkpoint, examples, tmp_path
):
    keywords = {"pair": "en-zh", "init": checkpoint("opus"), "out": tmp_path / "out"}
    keywords |= {"split": "10,2,1"}
    card = negprobe.train(examples, epochs=2, **keywords).folder / "README.md"
    written = card.read_text("utf-8")
    for part in ["--epochs 2", f"must start with `{HANS}`", "On 1 test pair,", "too few pairs"]:
        assert part in written
    with pytest.warns(NegprobeWarning, match="raise --epochs to go on"):
        negprobe.train(examples, epochs=1, minutes=60, **keywords)
    assert card.read_text("utf-8") == written
    with pytest.raises(NegprobeError, match="has had 2 updates"):
        negprobe.train(examples, updates=1, **keywords)
    negprobe.train(examples, updates=3, **keywords)
    assert "--updates 3" in card.read_text("utf-8")
    card.write_text("My notes")
    with pytest.warns(NegprobeWarning, match="is not negprobe's"):
        negprobe.train(examples, updates=4, **keywords)
    assert card.read_text() == "My notes"


def test_a_small_file_gets_more_epochs_and_minutes_go_beyond_them(checkpoint, examples, tmp_path):
    # Each held-out sentence is the negation of one that is trained on.
    rows = [*examples[:20:2], *examples[1:8:2]]
    keywords = {"pair": "en-zh", "init": checkpoint("opus"), "out": tmp_path / "out"}
    keywords |= {"split": "10,2"}
    usual = negprobe.train(rows, **keywords)
    assert usual.updates == usual.epochs == MOST_EPOCHS
    assert (usual.twinned, usual.perplexity, usual.scores, usual.base_scores) == (4, *[None] * 3)
    assert "That leaves no test score" in repr(usual)
    with pytest.raises(NegprobeError, match="is empty"):
        negprobe.evaluate(pair="en-zh", model=usual)
    minutes = usual.minutes + 0.005
    longer = negprobe.train(rows, minutes=minutes, **keywords)
    assert longer.updates > usual.updates
    assert longer.minutes >= minutes
    assert [suit_epochs(1, batches) for batches in [1, 60, 300]] == [MOST_EPOCHS, 2, 1]


def test_minutes_keep_the_weights_from_before_a_file_was_learnt_by_heart(
    checkpoint, examples, tmp_path, monkeypatch
):
    # On this clock an update takes a second, however fast the machine is.
    clock = SimpleNamespace(monotonic=itertools.count().__next__)
    monkeypatch.setattr("negprobe.training.marian.loop.time", clock)
    keywords = {"pair": "en-zh", "init": checkpoint("opus"), "out": tmp_path / "out"}
    rows = [*examples[:2], *examples[-2:], examples[0]]
    training = negprobe.train(rows, minutes=0.5, learning_rate=0.05, split="2,2", **keywords)
    assert training.updates == 30
    with safe_open(training.folder / "training/checkpoint.safetensors", "pt") as file:
        perplexities = [
            one["perplexity"] for one in json.loads(file.metadata()["state"])["validations"]
        ]
    assert training.perplexity == min(perplexities) < perplexities[-1]


def test_the_card_of_a_model_that_is_given_no_prefix_says_so(checkpoint, examples, tmp_path):
    keywords = {"pair": "en-zh", "init": checkpoint("opus"), "out": tmp_path / "out"}
    training = negprobe.train(examples, prefix="", updates=1, split="10,2,1", **keywords)
    card = (training.folder / "README.md").read_text("utf-8")
    assert "--prefix ''" in card
    assert "must start with" not in card


def test_the_built_in_model_learns_and_is_not_served_its_bases_translations(cli, pairs, examples):
    pairs.write_text("".join(f"{s}\t{t[:-1]}吧。\n" for s, t in examples[:80]), "utf-8")
    sentences = [example.source for example in examples[:3]]
    before = negprobe.translate(sentences, pair="en-zh", model="builtin")
    command = "train --pair en-zh --init builtin --updates 4 --learning-rate 0.001 --split 70,5"
    outcome = cli(command, "--input", pairs, "--out", pairs.with_name("tuned"))
    assert outcome.status == 0, outcome.err
    after = negprobe.translate(sentences, pair="en-zh", model="tuned")
    assert [one.text.endswith("吧。") for one in [*before, *after]] == [False] * 3 + [True] * 3

    card = Path("tuned/README.md").read_text("utf-8")
    base = find_base("builtin", PAIR, Path("tuned"))
    assert (
        f"`builtin` (weights' SHA-256 `{base.weights}`…). Its licence is `{base.licence}`" in card
    )
    assert base.licence.startswith("cc-by")
    assert "| Before | After |" in card
    assert "may have been trained on these pairs" in card
    assert "after 4 updates" in outcome.out
    assert str(pairs.parent) not in card


def test_a_table_in_memory_trains_a_new_model_that_shows_itself(examples, tmp_path):
    frame = pd.DataFrame(examples, columns=["en", "zh"])[["zh", "en"]]
    out = tmp_path / "<b>"
    training = negprobe.train(
        frame, pair="en-zh", out=out, preset="tiny", updates=88, split="230,9"
    )
    assert (training.updates, training.base_scores, Path(training)) == (88, None, out)
    assert training.epochs > 10  # which is the preset's limit
    assert f"chrF  {training.scores.chrf:6.1f}" in repr(training)
    assert "&lt;b&gt;" in training._repr_html_()


def test_the_rate_falls_to_zero_by_the_last_update_and_suits_the_width():
    trainer = Trainer(None, [], [], SCHEDULE, None, 0, updates=100)
    rates = [trainer._rate(step, step / 100) for step in range(101)]
    assert (rates[0], max(rates), rates[-1]) == (0.2, 1, 0)
    rates = [suit_rate(1e-4, 192, width) for width in [64, 192, 512]]
    assert rates == pytest.approx([1e-4, 1e-4, 3.75e-5])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--init ja", "trained for en-ja, not en-zh"),
        ("--init marian", "translates en-ja, not en-zh"),
        ("--init t5", "give --init a Marian or Sockeye model"),
        ("--init converted", "converted for CTranslate2"),
        ("--init ./missing", "is not a folder"),
        ("--init marian --out marian", "would write into the model"),
        ("--init marian --out marian/more", "would write into the model"),
        ("--init builtin --preset tiny", "drop one"),
        ("--init builtin --backend sockeye", "drop --backend"),
        ("--init builtin --preprocess chars", "are for Sockeye"),
        ("--init builtin --prefix >>fra<<", "has no language prefix"),
        ("--init builtin --dry-run", "Sockeye's commands"),
        ("--init builtin --updates 5 --epochs 2", "--updates sets the length"),
        ("--init builtin --updates 0", "above 0"),
        ("--init builtin --learning-rate nan", "above 0"),
        ("--preset fine-tuning", "give --init"),
        ("--prefix >>fra<<", "the model of --init"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_folder(cli, pairs, model_copy, flags, cause):
    shutil.copytree(builtin_models()["en-ja"], "ja", ignore=shutil.ignore_patterns("*.safetensors"))
    for name, file in [("t5", "config.json"), ("converted", "model.bin")]:
        Path(name).mkdir()
        Path(name, file).write_text('{"model_type": "t5"}')
    files = sorted(Path().rglob("*"))
    outcome = cli(f"train --pair en-zh --input pairs.tsv --out model {flags}")
    assert outcome.status == 2
    assert cause in outcome.err
    assert sorted(Path().rglob("*")) == files


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["No."], "pair 1 is not two texts"),
        ([("No.", "不。"), ("No.", None)], "pair 2 is not two texts"),
        ([("我不吃鱼。", "I do not eat fish.")], "are not en-zh"),
        ([], "is empty"),
        ([(f"I eat {'fish ' * n}", "鲸鲨鳄。") for n in range(12)], "target's tokens are unknown"),
    ],
)
def test_bad_pairs_in_memory_are_refused(checkpoint, tmp_path, rows, cause):
    with pytest.raises(NegprobeError, match=cause):
        negprobe.train(rows, pair="en-zh", init=checkpoint("opus"), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
