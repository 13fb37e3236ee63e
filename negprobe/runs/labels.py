"""Names that tell runs apart."""

from collections import Counter
from collections.abc import Sequence

from negprobe.runs.record import RunRecord

_MAX_NAME = 44
# Settings that a label names where the runs differ in them, and where it must to be unique.
_ALWAYS_TOLD = ("recipe", "detector", "cues", "beam", "precision")
_TIE_BREAKERS = (
    "weights",
    "tokenizer",
    "prefix",
    "preprocess",
    "input",
    "npi",
    "limit",
    "margin",
    "seed",
)


def run_labels(runs: Sequence[RunRecord]) -> list[str]:
    labels = [f"{run.settings['pair']}: {_shorten(run.settings['model'])}" for run in runs]
    for key in (*_ALWAYS_TOLD, *_TIE_BREAKERS, "backend", "scope"):
        values = [run.settings.get(key) for run in runs]
        told = [
            label if value is None else f"{label}, {key} {_shorten(str(value))}"
            for label, value in zip(labels, values, strict=True)
        ]
        differs = any(value != values[0] for value in values)
        if (key in _ALWAYS_TOLD and differs) or len(set(told)) > len(set(labels)):
            labels = told
    uses = Counter(labels)
    return [
        label if uses[label] == 1 else f"{label} (run {number})"
        for number, label in enumerate(labels, 1)
    ]


def _shorten(name: str) -> str:
    return name if len(name) <= _MAX_NAME else "…" + name[1 - _MAX_NAME :]
