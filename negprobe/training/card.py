"""The model card. It is made to be shared, so it names files without their paths."""

import json
import re
import shlex
from collections.abc import Mapping

from negprobe import defaults
from negprobe.files import write_text
from negprobe.training.base import BaseModel
from negprobe.training.result import SEEN_BY_BASE, Training
from negprobe.training.settings import TrainingSettings
from negprobe.training.splitting import Part


def write_card(
    settings: TrainingSettings, training: Training, description: str, pairs: Mapping[Part, int]
) -> None:
    """Write README.md. `description` tells of the network, and `pairs` counts each part."""
    is_marian = settings.backend == "marian"
    header = {
        "language": [settings.pair.source, settings.pair.target],
        "license": settings.base and settings.base.licence,
        "pipeline_tag": "translation",
        "library_name": "transformers" if is_marian else "sockeye",
    }
    fields = [f"{name}: {json.dumps(value)}" for name, value in header.items() if value]
    kept = "the last" if settings.updates else "the best"
    sections = [
        "\n".join(["---", *fields, "---"]),
        f"# {'Marian' if is_marian else 'Sockeye'} {settings.pair}",
        description,
        *_base(settings.base),
        "## Training",
        f"    {_command(settings)}",
        *([] if settings.text.files else ["The pairs were given in Python, and not in a file."]),
        f"{pairs['train']:,} pairs for training, {pairs['validation']:,} for validation and "
        f"{pairs['test']:,} for test.\n"
        f"{training.updates:,} updates ({round(training.epochs, 1):g} epochs) in "
        f"{training.minutes:.1f} minutes. The weights are those of {kept} checkpoint, with "
        f"validation perplexity {training.perplexity:.2f}.",
        *_scores(training),
    ]
    write_text(settings.out / "README.md", "\n\n".join(sections) + "\n")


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
        return []
    columns = {"Before": before, "After": after} if before else {"Score": after}
    rows = [
        ["Measure", *columns, "sacreBLEU signature"],
        ["---"] * (len(columns) + 2),
        ["chrF", *(f"{one.chrf:.1f}" for one in columns.values()), _code(after.chrf_signature)],
        ["BLEU", *(f"{one.bleu:.1f}" for one in columns.values()), _code(after.bleu_signature)],
    ]
    cells = ([cell.replace("|", r"\|") for cell in row] for row in rows)
    return [
        "## Held-out scores",
        f"On {after.lines:,} test pairs, in float32 with beam {defaults.BEAM}:",
        "\n".join(f"| {' | '.join(row)} |" for row in cells),
        *([SEEN_BY_BASE] if before else []),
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
    return " ".join(" ".join(["negprobe train", *given]).splitlines())


def _without_path(preprocess: str | None) -> str | None:
    return preprocess and re.sub(r"(spm|bpe):.*[/\\]", r"\1:", preprocess)


def _code(text: str) -> str:
    """Set text as code in Markdown, from which it can't break out."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
