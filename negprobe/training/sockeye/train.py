"""Running, resuming and following a Sockeye training. Its commands run in the model's folder."""

import math
import re
import shlex
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from negprobe import workfolder
from negprobe.errors import NegprobeError, warn
from negprobe.protocols import Progress, silent
from negprobe.training.settings import TrainingSettings, make_recipe
from negprobe.training.sockeye.data import Flags, Preset, load_preset, prepare_folder, tokens_file
from negprobe.translators.processes import Child, output_of
from negprobe.translators.sockeye.environment import Environment, choose_environment
from negprobe.translators.sockeye.segmentation import Preprocessing

TIMEOUT = 7200
# Sockeye logs nothing while it scores the validation set, which may be millions of pairs.
_SECONDS_A_VALIDATION_PAIR = 0.1

_ON_TIME = Path(__file__).with_name("on_time.py")
_UPDATE = re.compile(r"\bE=(\d+) B=(\d+)")
_PREPARED = "training/prepared"
# Sockeye holds one shard in memory at a time.
_SHARD_PAIRS = 200_000


@dataclass(frozen=True)
class Checkpoint:
    """A line of Sockeye's `metrics` file."""

    number: int
    epochs: int
    seconds: float
    perplexity: float
    converged: bool
    diverged: bool


def train_sockeye(settings: TrainingSettings, progress: Progress = silent) -> Checkpoint:
    """Train in `settings.out`, or carry on there. The result is the best checkpoint."""
    out, validation = settings.out, settings.sizes[1] if settings.sizes else 0
    timeout = settings.timeout or TIMEOUT + _SECONDS_A_VALIDATION_PAIR * validation
    preset = load_preset(settings.preset)
    environment = _environment(settings)
    # Mistakes that are quick to find come before the installation and the long read.
    workfolder.holds_training(out, make_recipe(settings, preset))
    if all(map(_can_be_read_twice, settings.text.files)):
        next(iter(settings.text))
    environment.prepare()
    device = environment.device_flags(settings.device)
    prepare_folder(settings, preset, progress)
    with workfolder.locked(out):
        # Sockeye writes this file last.
        if not (out / _PREPARED / "data.version").exists():
            progress("Preparing Sockeye's data", 0, 1)
            shutil.rmtree(out / _PREPARED, ignore_errors=True)
            arguments = ["-m", "sockeye.prepare_data", *_prepare_arguments(settings, preset)]
            output_of(environment.program(arguments, out), timeout, logs=True)
        flags, earlier = _train_flags(settings, preset), _checkpoints(out)
        if earlier and _is_finished(earlier[-1], flags):
            warn(f"the training in {out} is finished; " + _advice(earlier[-1]))
        else:
            if earlier:
                warn(f"resuming at checkpoint {earlier[-1].number}")
            start = [str(_ON_TIME)] if settings.minutes else ["-m", "sockeye.train"]
            arguments = [*start, *_arguments(flags, preset), *device]
            with Child(environment.program(arguments, out), timeout, logs=True) as child:
                _follow(child, flags, out, progress)
    checkpoints = _checkpoints(out)
    if not (out / "params.best").exists():
        raise NegprobeError(f"the training diverged; see {out / 'log'}, and try another --seed")
    if checkpoints[-1].diverged:
        warn(f"the training diverged and stopped early; see {out / 'log'}")
    return min(checkpoints, key=lambda checkpoint: checkpoint.perplexity)


def dry_run(settings: TrainingSettings) -> list[str]:
    """Give the commands as a shell takes them. Nothing is written or installed."""
    preset = load_preset(settings.preset)
    environment = _environment(settings)
    Preprocessing.parse(settings.preprocess or "chars")
    next(iter(settings.text))
    variables = [f"{name}={shlex.quote(value)}" for name, value in environment.variables.items()]
    python = " ".join([*variables, shlex.quote(environment.python)])
    prepare = _prepare_arguments(settings, preset)
    train = _arguments(_train_flags(settings, preset), preset)
    train += environment.device_flags(settings.device)
    return [
        f"cd {shlex.quote(str(settings.out))}",
        f"{python} -m sockeye.prepare_data {shlex.join(prepare)}",
        f"{python} -m sockeye.train {shlex.join(train)}",
    ]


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


def _advice(last: Checkpoint) -> str:
    return "it has converged" if last.converged else "raise --minutes or --epochs to go on"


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


def _prepare_arguments(settings: TrainingSettings, preset: Preset) -> list[str]:
    files = {side: tokens_file("train", side) for side in ["source", "target"]}
    shards = {"output": _PREPARED, "num-samples-per-shard": _SHARD_PAIRS, "seed": settings.seed}
    return _arguments(files | shards | preset["both"] | preset["prepare"], preset)


def _train_flags(settings: TrainingSettings, preset: Preset) -> Flags:
    flags = {"prepared-data": _PREPARED, "output": "."}
    flags |= {
        f"validation-{side}": tokens_file("validation", side) for side in ["source", "target"]
    }
    limits: Flags = {"seed": settings.seed, "keep-last-params": 2, "decode-and-evaluate": 0}
    chosen = flags | preset["both"] | preset["train"] | limits
    if settings.epochs or settings.minutes:
        # The user's limit takes the place of the preset's, so that raising it trains further.
        chosen.pop("max-updates", None)
        chosen.pop("max-num-epochs", None)
    if settings.epochs:
        chosen["max-num-epochs"] = settings.epochs
    if settings.minutes:
        chosen["max-seconds"] = math.ceil(60 * settings.minutes)
    return chosen


def _arguments(flags: Flags, preset: Preset) -> list[str]:
    words = [word for flag, value in flags.items() for word in [f"--{flag}", str(value)]]
    # Sockeye's default weight tying needs one vocabulary for both languages.
    is_tied = preset["train"].get("weight-tying-type") != "none"
    return [*words, "--shared-vocab"] if is_tied else words
