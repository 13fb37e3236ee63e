import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from sentencepiece import SentencePieceProcessor

import negprobe
from negprobe.languages import Pair
from negprobe.protocols import silent
from negprobe.reading.parallel import ParallelText
from negprobe.training import sockeye
from negprobe.training.base import find_base
from negprobe.training.recipe import read_presets
from negprobe.training.settings import MOST_EPOCHS, TrainingSettings
from negprobe.training.sockeye.data import choose_sides, prepare_folder
from negprobe.training.sockeye.flags import load_preset, suit_preset, train_flags
from negprobe.training.sockeye.train import _report, _settle
from negprobe.translators.backends import load_folder
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.options import ModelOptions
from negprobe.translators.processes import output_of
from negprobe.translators.sockeye.environment import choose_environment

PAIR = Pair("en", "zh")
TRAIN = "train --pair en-zh --input pairs.tsv --device cpu"
PARSE = """
import json, sys
from sockeye import arguments
parser = arguments.ConfigArgumentParser()
arguments.add_train_cli_args(parser)
print(json.dumps(vars(parser.parse_args(sys.argv[1:]))))
"""
TABLE_1 = {
    "num_layers": [6, 6],
    "transformer_attention_heads": [8, 8],
    "initial_learning_rate": 2e-4,
    "num_embed": [512, 512],
    "transformer_model_size": [512, 512],
    "transformer_feed_forward_num_hidden": [2048, 2048],
    "batch_type": "word",
    "batch_size": 2048,
    "transformer_dropout_prepost": [0.1, 0.1],
    "optimizer": "adam",
    "checkpoint_interval": 4000,
    "label_smoothing": 0.1,
    "max_num_checkpoint_not_improved": 32,
    "learning_rate_scheduler_type": "plateau-reduce",
    "learning_rate_reduce_factor": 0.9,
    "learning_rate_reduce_num_not_improved": 8,
    "optimized_metric": "perplexity",
}


def prepare(pairs, out, **more):
    settings = TrainingSettings(ParallelText((pairs,), PAIR), Path(out), "sockeye", **more)
    preset = load_preset(settings)
    prepare_folder(settings, preset, choose_sides(settings, preset), silent)
    return settings


def backend_of(model):
    return model.name.split()[0]


def test_sockeye_reads_the_dry_run_of_trinh2021_as_table_1(cli, pairs, sockeye_model, monkeypatch):
    backend = backend_of(sockeye_model)
    with monkeypatch.context() as patch:
        patch.setenv("NEGPROBE_CACHE", "cache")
        outcome = cli(f"{TRAIN} --backend {backend} --preset trinh2021 --dry-run --out", "my model")
    assert list(Path().iterdir()) == [Path("pairs.tsv")]
    enter, prepare, train = outcome.out.splitlines()[-3:]
    assert enter == "cd 'my model'"
    assert "-m sockeye.prepare_data" in prepare
    flags = shlex.split(train.partition("-m sockeye.train")[2])
    environment = choose_environment(2 if backend == "sockeye2" else 3, None)
    program = environment.program(["-c", PARSE, *flags], folder=sockeye_model)
    parsed = json.loads(output_of(program, timeout=120)[-1])
    assert {key: parsed[key] for key in TABLE_1} == TABLE_1


def test_a_moved_training_resumes_and_minutes_end_it(cli, pairs, sockeye_model, monkeypatch):
    model = shutil.copytree(sockeye_model, "model", symlinks=True)
    # With test pairs, each command would start Sockeye twice more to score them.
    Path(model, "training/test.tsv").write_text("")
    train = f"{TRAIN} --backend {backend_of(sockeye_model)} --preset tiny --out model"
    before = Path(model, "metrics").read_text()
    assert "is finished" in cli(f"{train} --epochs 5").err
    assert "another --split" in cli(f"{train} --split 200,20").err
    assert "another --preprocess" in cli(f"{train} --preprocess words").err

    seconds = float(re.findall(r"time-elapsed=(\S+)", before)[-1])
    outcome = cli(f"{train} --epochs 1000000 --minutes {(seconds + 1) / 60}")
    assert outcome.status == 0, outcome.err
    assert "resuming at checkpoint" in outcome.err
    assert Path(model, "metrics").read_text().startswith(before)
    assert "Maximum # of updates" in Path(model, "log").read_text(encoding="utf-8")

    pairs.write_text(pairs.read_text(encoding="utf-8") + "No.\t不。\n", encoding="utf-8")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pairs.read_bytes())))
    assert "another --input" in cli(train.replace("pairs.tsv", "-")).err


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_the_other_direction_trains_with_its_own_copy_of_the_subword_model(
    cli, pairs, trained_sockeye
):
    backend = backend_of(trained_sockeye(2))  # It starts in half the time of Sockeye 3.
    shutil.copy(builtin_models()["en-zh"] / "source.spm", "joint.model")
    with pairs.open("a", encoding="utf-8") as file:
        file.write(f"{'Too long. ' * 100}\t太长。\n")
    pairs.write_text("".join(reversed(pairs.read_text("utf-8").splitlines(True))), "utf-8")
    outcome = cli(
        f"train --pair zh-en --input pairs.tsv --backend {backend} --preset tiny --out model "
        "--split 230,11 --epochs 30 --preprocess spm:joint.model"
    )
    assert "1 of 230 training pairs have over 160 tokens" in outcome.err
    Path("joint.model").unlink()
    (result,) = negprobe.translate(["我们不吃鱼。"], pair="zh-en", model="model")
    assert result.text.startswith("We do not ")


def test_the_pairs_after_a_splits_two_parts_are_for_test(pairs, tmp_path):
    prepare(pairs, tmp_path / "model", preset="tiny", sizes=(230, 5))
    assert len((tmp_path / "model/training/test.tsv").read_text("utf-8").splitlines()) == 5


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--split 1M,1k", "240 pairs are too few"),
        ("--preset trinh", "did you mean 'trinh2021'"),
        ("--source pairs.tsv", "either as --input or as two files"),
        ("--preprocess bpe:codes", "no file codes"),
    ],
)
def test_a_mistake_leaves_no_folder(cli, pairs, flags, cause):
    outcome = cli(f"{TRAIN} --backend sockeye --out model {flags}")
    assert outcome.status == 2
    assert cause in outcome.err
    assert list(Path().iterdir()) == [Path("pairs.tsv")]


@pytest.mark.usefixtures("twins_together")
def test_a_model_is_fine_tuned_with_its_own_vocabulary_and_architecture(cli, pairs, sockeye_model):
    base = shutil.copytree(sockeye_model, "base", symlinks=True)
    for name in ["args.yaml", "README.md"]:
        Path(base, name).unlink()
    before = {file: file.read_bytes() for file in Path(base).iterdir() if file.is_file()}
    pairs.write_text("".join(pairs.read_text("utf-8").splitlines(True)[:100]), "utf-8")
    keywords = {"pair": "en-zh", "init": base, "out": "tuned", "device": "cpu"}
    # Testing starts Sockeye four times, so only the generation that starts sooner gets test pairs.
    is_tested = backend_of(sockeye_model) == "sockeye2"
    keywords["split"] = "90,6" if is_tested else "90,10"
    training = negprobe.train(pairs, updates=12, **keywords)
    assert training.updates == 12
    assert training.minutes > 0
    assert training.perplexity < 3
    if is_tested:
        assert training.scores.chrf > training.base_scores.chrf - 10 > 50
        assert training.scores.signature != training.base_scores.signature
    assert {file: file.read_bytes() for file in before} == before
    for name in ["config", "vocab.src.0.json", "vocab.trg.0.json"]:
        assert Path("tuned", name).read_bytes() == before[Path(base, name)]
    assert Path("tuned/params.best").read_bytes() != before[Path(base, "params.best")]
    assert "learning-rate=0.0\t" in Path("tuned/metrics").read_text()
    card = Path("tuned/README.md").read_text("utf-8")
    assert "fine-tuned from `base`" in card
    assert ("| Before | After |" in card) == is_tested
    with pytest.raises(negprobe.NegprobeError, match="another --updates"):
        negprobe.train(pairs, updates=13, **keywords)
    Path(base, "params.best").write_bytes(b"other weights")
    with pytest.raises(negprobe.NegprobeError, match="another --init"):
        negprobe.train(pairs, updates=12, **keywords)


def test_a_small_file_of_twins_is_fine_tuned_on_in_earnest_and_gives_no_score(
    cli, pairs, trained_sockeye
):
    pairs.write_text("".join(pairs.read_text("utf-8").splitlines(True)[:60]), "utf-8")
    outcome = cli(f"{TRAIN} --out tuned --init", trained_sockeye(2))
    assert "Trained for" in outcome.out
    assert "the 2 held-out pairs with a twin" in outcome.out
    assert "That leaves no test score" in Path("tuned/README.md").read_text("utf-8")
    metrics = Path("tuned/metrics").read_text()
    assert re.findall(r"epoch=(\d+)", metrics)[-1] == str(MOST_EPOCHS)
    rates = list(map(float, re.findall(r"learning-rate=(\S+)", metrics)))
    assert max(rates) == pytest.approx(1e-4, rel=0.1)


def test_a_large_file_leaves_the_fine_tuning_preset_as_it_is():
    preset = read_presets(Path(sockeye.__file__).with_name("presets.toml"))["fine-tuning"]
    assert suit_preset(preset, 500_000) == preset


def test_another_architecture_and_each_sides_preprocessing_are_kept(cli, pairs, sockeye_copy):
    (sockeye_copy / "negprobe.json").unlink()
    config = (sockeye_copy / "config").read_text()
    config = config.replace("src_trg_softmax", "trg_softmax").replace("glu: false", "glu: true")
    (sockeye_copy / "config").write_text(config)
    assert "name that with --preprocess" in cli(f"{TRAIN} --init copy --out model").err
    sides = {"preprocess": "chars", "target_preprocess": "chars:none"}
    flags = "--preprocess chars --target-preprocess chars:none"
    train = cli(f"{TRAIN} --init copy --out model {flags} --dry-run").out.splitlines()[-1]
    assert "--transformer-feed-forward-use-glu --decoder" in train
    assert "--weight-tying-type trg_softmax" in train
    assert "--shared-vocab" not in train

    base = find_base(sockeye_copy, PAIR, Path("model"))
    prepare(pairs, "model", preset="fine-tuning", base=base, prefix="I", **sides)
    assert Path("model/training/train.source").read_text("utf-8").startswith("I I ▁ d o")
    for name in ["version", "config", "params.best", "vocab.src.0.json", "vocab.trg.0.json"]:
        shutil.copy(sockeye_copy / name, "model")
    info = load_folder("model", Path("model"), PAIR, ModelOptions()).info
    assert (info.preprocess, info.prefix) == ("chars,chars:none", "I")


def test_the_small_preset_learns_subwords_and_sockeye_2_takes_its_flags(
    cli, pairs, trained_sockeye
):
    train = f"{TRAIN} --backend sockeye2 --out other --dry-run"
    assert "subwords" not in cli(f"{train} --preprocess chars").out
    note, *_, command = cli(train).out.splitlines()
    assert "up to 7,000 subwords" in note
    flags = shlex.split(command.partition("-m sockeye.train")[2])
    folder = trained_sockeye(2)
    program = choose_environment(2, None).program(["-c", PARSE, *flags], folder=folder)
    assert json.loads(output_of(program, timeout=120)[-1])["bucket_width"] == 2

    prepare(pairs, "model")
    assert (
        json.loads(Path("model/negprobe.json").read_bytes())["preprocess"] == "spm:preprocess.spm"
    )
    pieces = SentencePieceProcessor(model_file="model/preprocess.spm")
    rows = [
        row.split() for row in Path("model/training/train.target").read_text("utf-8").splitlines()
    ]
    assert max(len(token) for row in rows for token in row) > 2
    assert all(f"\t{pieces.decode_pieces(row)}\n" in pairs.read_text("utf-8") for row in rows)
    with pytest.raises(negprobe.NegprobeError, match="another --preprocess"):
        prepare(pairs, "model", preprocess="chars")


def test_updates_keep_the_last_weights_and_the_card_needs_no_log(pairs, tmp_path):
    settings = prepare(pairs, tmp_path / "model", preset="tiny", updates=300, sizes=(230, 10))
    out = settings.out
    (out / "metrics").write_text(
        "1\tdiverged=False\tepoch=0\tperplexity-val=9.0\ttime-elapsed=30\n"
        "2\tdiverged=True\tepoch=0\tperplexity-val=900.0\ttime-elapsed=60\n"
    )
    for name in ["params.00001", "params.00002"]:
        (out / name).write_text(name)
    (out / "params.best").symlink_to("params.00001")
    with pytest.warns(negprobe.NegprobeWarning, match="diverged"):
        kept = _settle(settings)
    assert (out / "params.best").readlink() == Path("params.00002")
    _report(settings, train_flags(settings, load_preset(settings)), kept, silent)
    card = (out / "README.md").read_text("utf-8")
    assert "300 updates (0 whole epochs) in 1.0 minutes" in card
    assert "the last checkpoint, with validation perplexity 900.00" in card
