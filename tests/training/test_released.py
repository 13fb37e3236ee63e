"""Trainings that negprobe 0.2.0 began go on. It wrote the fixtures, from the corpus below."""

import shlex
import shutil
from pathlib import Path

import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.protocols import silent
from negprobe.reading.parallel import ParallelText
from negprobe.training.settings import TrainingSettings
from negprobe.training.sockeye.data import choose_sides, prepare_folder
from negprobe.training.sockeye.flags import load_preset

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

RELEASED = Path(__file__).parents[1] / "fixtures" / "training-0.2.0"
# Sockeye refuses to resume if any flag but a limit is not as it was.
SOCKEYE_FLAGS = """
--prepared-data training/prepared --output . --validation-source training/validation.source
--validation-target training/validation.target --max-seq-len 160 --num-layers 3:2
--transformer-attention-heads 4 --num-embed 128 --transformer-model-size 128
--transformer-feed-forward-num-hidden 384 --batch-type word --batch-size 800
--transformer-dropout-attention 0 --transformer-dropout-act 0 --transformer-dropout-prepost 0
--label-smoothing 0.1 --initial-learning-rate 0.06 --learning-rate-scheduler-type inv-sqrt-decay
--learning-rate-warmup 400 --checkpoint-interval 1000 --max-num-checkpoint-not-improved 8 --seed 0
--keep-last-params 2 --decode-and-evaluate 0 --max-num-epochs 2 --shared-vocab --use-cpu
"""


@pytest.fixture
def corpus(pairs):
    """The toy corpus with soft hyphens, which 0.2.0 kept in a translation."""
    pairs.write_text(pairs.read_text("utf-8").replace("蛋糕", "蛋\N{SOFT HYPHEN}糕"), "utf-8")
    return pairs


def flags_of(text):
    return sorted(" ".join(shlex.split(flag)) for flag in text.split("--")[1:])


def test_a_marian_training_goes_on_although_its_text_is_cleaned_more(corpus, tmp_path):
    keywords = {"pair": "en-zh", "preset": "tiny", "out": tmp_path / "model", "device": "cpu"}
    begun = negprobe.train(corpus, epochs=1, **keywords)
    shutil.copytree(RELEASED / "marian-tiny", begun.folder / "training", dirs_exist_ok=True)
    with pytest.raises(NegprobeError, match="another --preset"):
        negprobe.train(corpus, **keywords | {"preset": "small"})
    with pytest.warns(NegprobeWarning, match=f"resuming at update {begun.updates},"):
        assert negprobe.train(corpus, epochs=2, **keywords).updates == 2 * begun.updates
    corpus.write_text(corpus.read_text("utf-8").replace("。", "！"), "utf-8")
    with pytest.raises(NegprobeError, match="another --input"):
        negprobe.train(corpus, epochs=3, **keywords)


def test_a_sockeye_training_goes_on_with_the_flags_that_it_began_with(cli, corpus):
    shutil.copytree(RELEASED / "sockeye-small", "model/training")
    train = "train --pair en-zh --input pairs.tsv --backend sockeye --device cpu --out model"
    command = cli(f"{train} --epochs 2 --dry-run").out.splitlines()[-1]
    assert flags_of(command.partition("sockeye.train")[2]) == flags_of(SOCKEYE_FLAGS)
    assert "another --preset" in cli(f"{train} --preset tiny --dry-run").err

    settings = TrainingSettings(ParallelText((corpus,), Pair("en", "zh")), Path("model"), "sockeye")
    with pytest.warns(NegprobeWarning, match="the settings that it began with"):
        preset = load_preset(settings)
    with pytest.warns(NegprobeWarning, match="matched by its validation pairs"):
        prepare_folder(settings, preset, choose_sides(settings, preset), silent)
    corpus.write_text(corpus.read_text("utf-8").replace("。", "！"), "utf-8")
    with pytest.raises(NegprobeError, match="another --input"):
        prepare_folder(settings, preset, choose_sides(settings, preset), silent)
