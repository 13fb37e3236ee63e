import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import negprobe
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.processes import output_of
from negprobe.translators.sockeye.environment import choose_environment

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
def test_the_other_direction_trains_with_its_own_copy_of_the_subword_model(cli, pairs):
    shutil.copy(builtin_models()["en-zh"] / "source.spm", "joint.model")
    with pairs.open("a", encoding="utf-8") as file:
        file.write(f"{'Too long. ' * 100}\t太长。\n")
    pairs.write_text("".join(reversed(pairs.read_text("utf-8").splitlines(True))), "utf-8")
    outcome = cli(
        "train --pair zh-en --input pairs.tsv --backend sockeye --preset tiny --out model "
        "--split 230,6 --epochs 30 --preprocess spm:joint.model"
    )
    assert "1 of 230 training pairs have over 160 tokens" in outcome.err
    assert len(Path("model/training/test.tsv").read_text("utf-8").splitlines()) == 5
    Path("joint.model").unlink()
    (result,) = negprobe.translate(["我们不吃鱼。"], pair="zh-en", model="model")
    assert result.text.startswith("We do not ")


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
