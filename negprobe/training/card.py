"""The model card. It is made to be shared, so it names files without their paths."""

import json
import re
import shlex
from collections.abc import Mapping

from negprobe import defaults
from negprobe.errors import warn
from negprobe.files import write_text
from negprobe.reporting.pages import counted
from negprobe.training.base import BaseModel
from negprobe.training.result import Training
from negprobe.training.settings import TrainingSettings
from negprobe.training.splitting import Part
from negprobe.translators.model_files import training_facts

_COMMAND = "negprobe train"
_SCORES = "## Held-out scores"


def write_card(
    settings: TrainingSettings,
    training: Training,
    weights: str,
    description: str,
    pairs: Mapping[Part, int],
) -> None:
    """Write README.md, unless that is the user's own or already the card of these weights.

    `weights` is their hash, `description` tells of the network, and `pairs` counts each part.
    """
    file = settings.out / "README.md"
    old = file.read_text("utf-8", errors="replace") if file.exists() else ""
    if old and f"    {_COMMAND} --pair" not in old:
        warn(f"{file} is not negprobe's, so it is kept; move it and repeat the command for a card")
    # A repeated command may have a lower limit than the one that made the weights.
    elif weights not in old or (training.scores and _SCORES not in old):
        write_text(file, _card(settings, training, description, pairs))


def _card(
    settings: TrainingSettings, training: Training, description: str, pairs: Mapping[Part, int]
) -> str:
    is_marian = settings.backend == "marian"
    header = {
        "language": [settings.pair.source, settings.pair.target],
        "license": settings.base and settings.base.licence,
        "pipeline_tag": "translation",
        "library_name": "transformers" if is_marian else "sockeye",
    }
    fields = [f"{name}: {json.dumps(value)}" for name, value in header.items() if value]
    kept = "the last" if settings.updates else "the best"
    perplexity = training.perplexity
    fit = "" if perplexity is None else f", with validation perplexity {perplexity:.2f}"
    epochs = f"{round(training.epochs, 1):g} {'epochs' if is_marian else 'whole epochs'}"
    sections = [
        "\n".join(["---", *fields, "---"]),
        f"# {'Marian' if is_marian else 'Sockeye'} {settings.pair}",
        description,
        *_prefix(settings),
        *_base(settings.base),
        "## Training",
        f"    {_command(settings)}",
        *([] if settings.text.files else ["The pairs were given in Python, and not in a file."]),
        f"{pairs['train']:,} pairs for training, {pairs['validation']:,} for validation and "
        f"{pairs['test']:,} for test.\n"
        f"{counted(training.updates, 'update')} ({epochs}) in "
        f"{training.minutes:.1f} minutes. The weights are those of {kept} checkpoint{fit}.",
        *_scores(training),
    ]
    return "\n\n".join(sections) + "\n"


def _prefix(settings: TrainingSettings) -> list[str]:
    prefix = training_facts(settings.out, settings.out.name).get("prefix")
    if not prefix:
        return []
    return [f"Each source must start with {_code(prefix)}. negprobe adds that itself."]


def _base(base: BaseModel | None) -> list[str]:
    if base is None:
        return []
    licence = (
        f"Its licence is {_code(base.licence)}."
        if base.licence
        else "Its files name no licence; find that out before you share this model."
    )
    return [
        "## Base model",
        f"It is fine-tuned from {_code(base.name)} (weights' SHA-256 `{base.weights}`…). {licence}",
    ]


def _scores(training: Training) -> list[str]:
    after, before = training.scores, training.base_scores
    if after is None:
        return training.caveats
    columns = {"Before": before, "After": after} if before else {"Score": after}
    rows = [
        ["Measure", *columns, "sacreBLEU signature"],
        ["---"] * (len(columns) + 2),
        ["chrF", *(f"{one.chrf:.1f}" for one in columns.values()), _code(after.chrf_signature)],
        ["BLEU", *(f"{one.bleu:.1f}" for one in columns.values()), _code(after.bleu_signature)],
    ]
    cells = ([cell.replace("|", r"\|") for cell in row] for row in rows)
    return [
        _SCORES,
        f"On {counted(after.lines, 'test pair')}, in float32 with beam {defaults.BEAM}:",
        "\n".join(f"| {' | '.join(row)} |" for row in cells),
        *training.caveats,
    ]


def _command(settings: TrainingSettings) -> str:
    files = [file.name for file in settings.text.files]
    names = ["source", "target"] if len(files) == 2 else ["input"]
    flags = {
        "pair": settings.pair,
        **({"init": settings.base.name} if settings.base else {"backend": settings.backend}),
        **dict(zip(names, files, strict=False)),
        "columns": settings.text.columns,
        "encoding": settings.text.encoding,
        "split": ",".join(map(str, settings.sizes)),
        "out": settings.out.resolve().name,
        "preset": None if settings.base else settings.preset,
        "minutes": settings.minutes and f"{settings.minutes:g}",
        "epochs": settings.epochs,
        "updates": settings.updates,
        "learning-rate": settings.learning_rate,
        "seed": settings.seed,
        "prefix": settings.prefix,
        "preprocess": _without_path(settings.preprocess),
        "target-preprocess": _without_path(settings.target_preprocess),
    }
    given = [f"--{flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value]
    if settings.prefix == "":
        given.append("--prefix ''")
    return " ".join(" ".join([_COMMAND, *given]).splitlines())


def _without_path(preprocess: str | None) -> str | None:
    return preprocess and re.sub(r"(spm|bpe):.*[/\\]", r"\1:", preprocess)


def _code(text: str) -> str:
    """Set text as code in Markdown, from which it can't break out."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
