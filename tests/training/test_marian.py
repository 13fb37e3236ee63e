import itertools
import re
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import negprobe
from negprobe.languages import Pair
from negprobe.parallel import Example, split_examples
from negprobe.training.marian import train_marian
from negprobe.training.marian.loop import loss_gradient
from negprobe.training.settings import TrainingSettings

PAIR = Pair("en", "zh")
SUBJECTS = {"I": "我", "You": "你", "We": "我们", "They": "他们"}
VERBS = {"buy": "买", "sell": "卖", "want": "要", "like": "喜欢", "eat": "吃"}
THINGS = {
    "rice": "米饭",
    "fish": "鱼",
    "bread": "面包",
    "eggs": "鸡蛋",
    "meat": "肉",
    "cake": "蛋糕",
}
EXAMPLES = [
    Example(f"{who} {cue}{verb} {thing}.", f"{SUBJECTS[who]}{bu}{VERBS[verb]}{THINGS[thing]}。")
    for who, (cue, bu), verb, thing in itertools.product(
        SUBJECTS, [("", ""), ("do not ", "不")], VERBS, THINGS
    )
]
TRAIN = "train --pair en-zh --backend marian --input pairs.tsv --preset tiny --device cpu"


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in EXAMPLES), "utf-8")
    return path


def test_a_trained_folder_translates_held_out_sentences_and_can_be_probed(cli, pairs):
    outcome = cli(f"{TRAIN} --epochs 80 --out model")
    assert outcome.status == 0, outcome.err
    assert float(re.search(r"Test chrF (\S+)", outcome.out)[1]) > 60
    assert "--preset tiny --epochs 80" in Path("model/README.md").read_text(encoding="utf-8")
    assert not load_file("model/model.safetensors")["model.shared.weight"][-1].any()
    with pytest.warns(negprobe.NegprobeWarning, match="longer than"):
        negprobe.translate(["I do not eat rice or fish or bread."], pair="en-zh", model="model")
    run = negprobe.run(["We don't eat fish."], perturb="remove", pair="en-zh", model="model")
    assert list(run.rows.negation_lost) == [True]


@pytest.mark.filterwarnings("ignore:the model .* seems broken")
def test_a_stopped_training_resumes_to_the_weights_of_an_unbroken_one(pairs, tmp_path):
    def settings(name):
        return TrainingSettings(PAIR, pairs, tmp_path / name, "tiny", epochs=40, device="cpu")

    def interrupt(task, done, total):
        if task.startswith("Training") and done > 0.9:
            raise KeyboardInterrupt

    unbroken = train_marian(settings("unbroken"))
    with pytest.raises(KeyboardInterrupt):
        train_marian(settings("stopped"), interrupt)
    with pytest.warns(negprobe.NegprobeWarning, match="resuming at update"):
        resumed = train_marian(settings("stopped"))
    assert resumed.evaluation.weights == unbroken.evaluation.weights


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
        ("你好。\tHello.\n", "order of the columns"),
        ("Hello.\t你好。\n", "at least 10"),
    ],
)
def test_bad_parallel_text_is_refused_and_leaves_no_folder(cli, pairs, text, cause):
    pairs.write_text(text, encoding="utf-8")
    outcome = cli(f"{TRAIN} --out model")
    assert outcome.status == 2
    assert cause in outcome.err
    assert list(Path().iterdir()) == [Path("pairs.tsv")]


def test_a_sentence_and_its_twins_are_held_out_together():
    twins = ["I can't count {}.", "I cannot count {}!", "i can not count {}"]
    examples = [Example(twin.format(n), str(n)) for twin in twins for n in range(200)]
    split = split_examples(examples, PAIR, seed=0)
    parts = [split.train, split.validation, split.test]
    assert [len(part) for part in parts] == [576, 12, 12]
    assert [len({example.target for example in part}) for part in parts] == [192, 4, 4]
    assert set(split_examples(examples[::-1], PAIR, seed=0).test) == set(split.test)


def test_the_written_out_gradient_equals_autograds():
    logits = torch.randn(5, 9, generator=torch.Generator().manual_seed(0), requires_grad=True)
    targets = torch.tensor([0, 3, 3, 8, 1])
    torch.nn.functional.cross_entropy(logits, targets, label_smoothing=0.1).backward()
    torch.testing.assert_close(loss_gradient(logits.detach(), targets, 0.1), logits.grad)
