import re
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import negprobe
from negprobe.languages import Pair
from negprobe.reading.parallel import ParallelText
from negprobe.training import marian
from negprobe.training.marian.loop import loss_gradient
from negprobe.training.marian.optimizers import Muon
from negprobe.training.marian.train import train_marian
from negprobe.training.settings import TrainingSettings
from negprobe.translators.model_files import weights_hash

PAIR = Pair("en", "zh")
TRAIN = "train --pair en-zh --backend marian --input pairs.tsv --preset tiny --device cpu"


def test_a_trained_folder_translates_held_out_sentences_and_can_be_probed(cli, pairs):
    outcome = cli(f"{TRAIN} --epochs 50 --out model")
    assert outcome.status == 0, outcome.err
    assert float(re.search(r"chrF +(\S+)", outcome.out)[1]) > 60
    assert "--preset tiny --epochs 50" in Path("model/README.md").read_text(encoding="utf-8")
    assert not load_file("model/model.safetensors")["model.shared.weight"][-1].any()
    with pytest.warns(negprobe.NegprobeWarning, match="longer than"):
        negprobe.translate(["I do not eat rice or fish or bread."], pair="en-zh", model="model")
    run = negprobe.run(["We don't eat fish."], perturb="remove", pair="en-zh", model="model")
    assert list(run.rows.negation_lost) == [True]


@pytest.mark.filterwarnings("ignore:the model .* seems broken")
def test_a_stopped_training_resumes_to_the_weights_of_an_unbroken_one(pairs, tmp_path, monkeypatch):
    presets = Path(marian.__file__).with_name("presets.toml").read_text()
    often = presets.replace("checkpoint_steps = 100", "checkpoint_steps = 7")
    (tmp_path / "presets.toml").write_text(often)
    monkeypatch.setattr("negprobe.training.marian.train._PRESETS", tmp_path / "presets.toml")

    def settings(name):
        return TrainingSettings(
            ParallelText((pairs,), PAIR), tmp_path / name, preset="tiny", epochs=4, device="cpu"
        )

    def interrupt(task, done, total):
        if task.startswith("Training") and done > 0.9:
            raise KeyboardInterrupt

    train_marian(settings("unbroken"))
    with pytest.raises(KeyboardInterrupt):
        train_marian(settings("stopped"), interrupt)
    with pytest.warns(negprobe.NegprobeWarning, match="resuming at update"):
        train_marian(settings("stopped"))
    assert weights_hash(tmp_path / "stopped") == weights_hash(tmp_path / "unbroken")


def test_minutes_end_a_training_and_its_folder_is_guarded(cli, pairs):
    assert cli(f"{TRAIN} --epochs 1000000 --minutes 0.005 --out model").status == 0
    weights = Path("model/model.safetensors").read_bytes()
    assert "is finished" in cli(f"{TRAIN} --minutes 0.005 --out model").err
    assert "another --seed" in cli(f"{TRAIN} --seed 1 --out model").err
    assert "not empty" in cli(f"{TRAIN} --out .").err
    assert Path("model/model.safetensors").read_bytes() == weights


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Hello.\t你好。\nNo tab here.\n", "line 2"),
        ("Hallo.\tHello.\n", "are not en-zh"),
        ("Hello.\t你好。\n", "at least 10"),
    ],
)
def test_bad_parallel_text_is_refused_and_leaves_no_folder(cli, pairs, text, cause):
    pairs.write_text(text, encoding="utf-8")
    outcome = cli(f"{TRAIN} --out model")
    assert outcome.status == 2
    assert cause in outcome.err
    assert list(Path().iterdir()) == [Path("pairs.tsv")]


def test_the_written_out_gradient_equals_autograds():
    logits = torch.randn(5, 9, generator=torch.Generator().manual_seed(0), requires_grad=True)
    targets = torch.tensor([0, 3, 3, 8, 1])
    torch.nn.functional.cross_entropy(logits, targets, label_smoothing=0.1).backward()
    torch.testing.assert_close(loss_gradient(logits.detach(), targets, 0.1), logits.grad)


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_muon_steps_as_torchs_does_up_to_its_bfloat16(shape):
    generator = torch.Generator().manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.ones(shape)) for _ in range(2))
    optimizers = [
        Muon([ours], weight_decay=0.1),
        torch.optim.Muon([theirs], weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        ours.grad = torch.randn(shape, generator=generator)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = 0.1
            optimizer.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - 1).norm()


def test_a_full_gpu_is_one_line(cli, pairs, monkeypatch):
    def full(*_):
        raise torch.AcceleratorError("CUDA error: out of memory")

    monkeypatch.setattr("negprobe.training.marian.loop._predict", full)
    outcome = cli(f"{TRAIN} --out model")
    assert outcome.status == 2
    assert "memory ran out while training" in outcome.err.splitlines()[-1]
