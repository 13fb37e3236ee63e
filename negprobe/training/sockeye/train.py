"""Running, resuming and following a Sockeye training. Its commands run in the model's folder."""

import itertools
import math
import re
import shlex
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from negprobe import workfolder
from negprobe.api.evaluate import Evaluation
from negprobe.errors import NegprobeError, warn
from negprobe.files import remembered_hash, whole_file
from negprobe.protocols import Progress, silent
from negprobe.training.card import write_card
from negprobe.training.result import Training, score_model
from negprobe.training.settings import TrainingSettings
from negprobe.training.sockeye.data import (
    choose_sides,
    count_pairs,
    count_target_tokens,
    prepare_folder,
    read_part,
    subwords_to_learn,
)
from negprobe.training.sockeye.finetuning import restore_config
from negprobe.training.sockeye.flags import (
    PREPARED,
    Flags,
    arguments,
    load_preset,
    prepare_flags,
    suit_preset,
    train_flags,
)
from negprobe.translators.model_files import training_facts
from negprobe.translators.options import ModelKeywords
from negprobe.translators.processes import Child, output_of
from negprobe.translators.sockeye.environment import Environment, choose_environment
from negprobe.translators.sockeye.model import WEIGHTS

MAX_TEST_PAIRS = 1_000
TIMEOUT = 7200
# Sockeye logs nothing while it scores the validation set, which may be millions of pairs.
_SECONDS_A_VALIDATION_PAIR = 0.1

_ON_TIME = Path(__file__).with_name("on_time.py")
_UPDATE = re.compile(r"\bE=(\d+) B=(\d+)")
_CHECKPOINT = re.compile(r"Checkpoint \[\d+\]\tUpdates=(\d+) .*Time-cost=([\d.]+)")


@dataclass(frozen=True)
class Checkpoint:
    """A line of Sockeye's `metrics` file."""

    number: int
    epochs: int
    seconds: float
    perplexity: float
    converged: bool
    diverged: bool


def train_sockeye(settings: TrainingSettings, progress: Progress = silent) -> Training:
    """Train in `settings.out`, or carry on with the training that was stopped there."""
    out, validation = settings.out, settings.sizes[1] if settings.sizes else 0
    timeout = settings.timeout or TIMEOUT + _SECONDS_A_VALIDATION_PAIR * validation
    # Mistakes that are quick to find come before the installation and the long read.
    preset, environment = load_preset(settings), _environment(settings)
    flags, sides = train_flags(settings, preset), choose_sides(settings, preset)
    if settings.text.files and all(map(_can_be_read_twice, settings.text.files)):
        next(iter(settings.text))
    environment.prepare()
    device = environment.device_flags(settings.device)
    prepare_folder(settings, preset, sides, progress)
    if settings.base and not settings.updates:
        preset = suit_preset(preset, count_target_tokens(out))
        flags = train_flags(settings, preset)
    with workfolder.locked(out):
        # Sockeye writes this file last.
        if not (out / PREPARED / "data.version").exists():
            progress("Preparing Sockeye's data", 0, 1)
            shutil.rmtree(out / PREPARED, ignore_errors=True)
            words = ["-m", "sockeye.prepare_data", *arguments(prepare_flags(settings, preset))]
            output_of(environment.program(words, out), timeout, logs=True)
        earlier = _checkpoints(out)
        if earlier and _is_finished(earlier[-1], flags):
            warn(f"the training in {out} is finished" + _advice(earlier[-1], settings))
        else:
            if earlier:
                warn(f"resuming at checkpoint {earlier[-1].number}")
            start = [str(_ON_TIME)] if settings.minutes else ["-m", "sockeye.train"]
            words = [*start, *arguments(flags), *device]
            with Child(environment.program(words, out), timeout, logs=True) as child:
                _follow(child, flags, out, progress)
        kept = _settle(settings)
    return _report(settings, flags, kept, progress)


def dry_run(settings: TrainingSettings) -> list[str]:
    """Give the commands as a shell takes them. Nothing is written or installed."""
    preset, environment = load_preset(settings), _environment(settings)
    choose_sides(settings, preset)
    next(iter(settings.text))
    variables = [f"{name}={shlex.quote(value)}" for name, value in environment.variables.items()]
    python = " ".join([*variables, shlex.quote(environment.python)])
    prepare = arguments(prepare_flags(settings, preset))
    train = arguments(train_flags(settings, preset)) + environment.device_flags(settings.device)
    commands = [
        f"cd {shlex.quote(str(settings.out))}",
        f"{python} -m sockeye.prepare_data {shlex.join(prepare)}",
        f"{python} -m sockeye.train {shlex.join(train)}",
    ]
    if learnt := subwords_to_learn(settings, preset):
        size = learnt["vocabulary"]
        return [
            f"# The tokens are up to {size:,} subwords, which negprobe learns first.",
            *commands,
        ]
    if settings.base and not settings.updates:
        return ["# negprobe fits the epochs, warm-up and checkpoints to a small input.", *commands]
    return commands


def _settle(settings: TrainingSettings) -> Checkpoint:
    """Make the folder ready to translate with, and give the checkpoint that it then uses."""
    out, checkpoints = settings.out, _checkpoints(settings.out)
    if not (out / WEIGHTS).exists():
        raise NegprobeError(f"the training diverged; see {out / 'log'}, and try another --seed")
    if settings.base:
        restore_config(out)
    if checkpoints[-1].diverged:
        warn(f"the training diverged, or was too short to learn anything; see {out / 'log'}")
    if settings.updates:
        with whole_file(out / WEIGHTS) as link:
            link.symlink_to(f"params.{checkpoints[-1].number:05d}")
        return checkpoints[-1]
    return min(checkpoints, key=lambda checkpoint: checkpoint.perplexity)


def _report(
    settings: TrainingSettings, flags: Flags, kept: Checkpoint, progress: Progress
) -> Training:
    """Score the model on the test pairs, and write its card."""
    out, last, pairs = settings.out, _checkpoints(settings.out)[-1], count_pairs(settings.out)
    # The log names this machine's paths, so a user may have removed it before sharing the folder.
    log = (out / "log").read_text("utf-8", errors="replace") if (out / "log").exists() else ""
    logged = _CHECKPOINT.findall(log)
    at_most = min(last.number * flags["checkpoint-interval"], flags.get("max-updates", math.inf))
    updates = int(logged[-1][0] if logged else at_most)
    # The time in `metrics` may lag behind by a checkpoint.
    seconds = max(last.seconds, sum(float(cost) for _, cost in logged))
    scores = _scores(settings, pairs["test"], progress)
    perplexity = kept.perplexity if pairs["validation"] else None
    twinned = workfolder.read_recipe(out).get("twinned", 0)
    training = Training(out, updates, last.epochs, seconds / 60, perplexity, *scores, twinned)
    facts = training_facts(out, out.name)
    tokens = " and ".join(f"`{facts[key]}`" for key in facts if key.endswith("preprocess"))
    weights = remembered_hash([out / WEIGHTS])
    description = (
        f"A model for Sockeye {_environment(settings).generation}, with the preprocessing "
        f"{tokens}. Its architecture is in `config`.\n"
        f"The weights (SHA-256 `{weights}`…) are `{WEIGHTS}`."
    )
    write_card(settings, training, weights, description, pairs)
    return training


def _scores(
    settings: TrainingSettings, test_pairs: int, progress: Progress
) -> tuple[Evaluation | None, Evaluation | None]:
    """Score the model and its base. A test that can't be made doesn't fail the training."""
    if not test_pairs:
        return None, None
    stride = math.ceil(test_pairs / MAX_TEST_PAIRS)
    test = list(itertools.islice(read_part(settings.out, "test"), 0, None, stride))
    shared: ModelKeywords = {"sockeye_python": settings.sockeye_python, "timeout": settings.timeout}
    try:
        after = score_model(test, settings, progress, **(shared | {"model": settings.out}))
        if settings.base is None:
            return after, None
        as_given: ModelKeywords = {
            "model": settings.base.folder,
            "prefix": settings.prefix,
            "preprocess": settings.preprocess,
            "target_preprocess": settings.target_preprocess,
        }
        return after, score_model(test, settings, progress, **(shared | as_given))
    except NegprobeError as error:
        warn(f"the model card has no test scores, since {error}")
        return None, None


def _can_be_read_twice(file: Path) -> bool:
    return str(file) != "-" and not file.is_fifo() and not file.is_char_device()


def _environment(settings: TrainingSettings) -> Environment:
    return choose_environment(2 if settings.backend == "sockeye2" else 3, settings.sockeye_python)


def _checkpoints(out: Path) -> list[Checkpoint]:
    file = out / "metrics"
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    checkpoints = []
    for number, line in enumerate(lines, 1):
        values = dict(re.findall(r"(\S+)=(\S+)", line))
        checkpoints.append(
            Checkpoint(
                number,
                int(values["epoch"]),
                float(values["time-elapsed"]),
                float(values["perplexity-val"]),
                values.get("converged") == "True",
                values.get("diverged") == "True",
            )
        )
    return checkpoints


def _is_finished(last: Checkpoint, flags: Flags) -> bool:
    """Sockeye stops on reaching a limit exactly, so it would run on from past one."""
    updates = last.number * flags["checkpoint-interval"]
    return last.converged or _share_done(flags, last.epochs, updates, last.seconds) >= 1


def _advice(last: Checkpoint, settings: TrainingSettings) -> str:
    if settings.updates:
        return ""
    return "; it has converged" if last.converged else "; raise --minutes or --epochs to go on"


def _share_done(flags: Flags, epochs: int, updates: int, seconds: float) -> float:
    done = {"max-num-epochs": epochs, "max-updates": updates, "max-seconds": seconds}
    return max((float(done[flag] / flags[flag]) for flag in done if flag in flags), default=0)


def _follow(child: Child, flags: Flags, out: Path, progress: Progress) -> None:
    checkpoints = _checkpoints(out)
    started = time.monotonic() - (checkpoints[-1].seconds if checkpoints else 0)
    progress("Training", 0, 1)
    for line in child.rest():
        if not (match := _UPDATE.search(line)):
            continue
        epochs, updates = map(int, match.groups())
        text = f"Training, update {updates:,}"
        if checkpoints := _checkpoints(out):
            text += f", validation perplexity {checkpoints[-1].perplexity:.2f}"
        progress(text, min(1, _share_done(flags, epochs, updates, time.monotonic() - started)), 1)
