"""The names of runs and checks in figures, tables and comparisons."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field, replace
from typing import Any, ClassVar, Protocol, TypeVar

from negprobe.errors import NegprobeError

_MAX_NAME = 44
# A default label names these settings whenever the runs differ in them.
_ALWAYS_TOLD = ("recipe", "detector", "cues", "beam", "precision")
# A label names these only to tell its run from one that has the same label.
_TIE_BREAKERS = (
    *("weights", "tokenizer", "prefix", "preprocess", "input", "npi"),
    *("limit", "margin", "seed", "backend", "scope"),
)


class HasSettings(Protocol):
    """The record of a run or of a check."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @property
    def settings(self) -> Mapping[str, Any]: ...


Saved = TypeVar("Saved", bound=HasSettings)


def clean_label(label: str | None) -> str | None:
    """Put a user's label on one line, and refuse a blank one."""
    if label is None:
        return None
    if not (cleaned := " ".join(str(label).split())):
        raise NegprobeError("--label is blank; give a name, or leave it out")
    return cleaned


def relabelled(run: Saved, label: str | None) -> Saved:
    """Copy the record with another label. None brings back the default one."""
    return replace(run, settings={**run.settings, "label": clean_label(label)})


def with_labels(runs: Sequence[Saved], labels: str | Iterable[str] | None) -> list[Saved]:
    """Give each record its label in place of the saved one. With no labels, nothing changes."""
    given = [labels] if isinstance(labels, str) else [] if labels is None else list(labels)
    if not given:
        return list(runs)
    if len(given) != len(runs):
        raise NegprobeError(
            f"the number of labels is {len(given)} and must be {len(runs)}; "
            "give one --label for each run or check, in their order"
        )
    labelled = [relabelled(run, label) for run, label in zip(runs, given, strict=True)]
    [(commonest, uses)] = Counter(run.settings["label"] for run in labelled).most_common(1)
    if commonest and uses > 1:
        raise NegprobeError(f"--label {commonest!r} is given {uses} times; give each its own name")
    return labelled


def run_labels(runs: Sequence[HasSettings]) -> list[str]:
    """Give each run a different name: its label, or else its model and what sets it apart."""
    settings = [run.settings for run in runs]
    labels = [chosen.get("label") or _default_label(chosen, settings) for chosen in settings]
    for key in ("model", "pair", *_ALWAYS_TOLD, *_TIE_BREAKERS):
        values: dict[str, set[str]] = {label: set() for label in labels}
        for label, chosen in zip(labels, settings, strict=True):
            values[label].add(_mention(key, chosen))
        labels = [
            label + _mention(key, chosen) if len(values[label]) > 1 else label
            for label, chosen in zip(labels, settings, strict=True)
        ]
    uses = Counter(labels)
    return [
        label if uses[label] == 1 else f"{label} (run {number})"
        for number, label in enumerate(labels, 1)
    ]


def _default_label(chosen: Mapping[str, Any], settings: Sequence[Mapping[str, Any]]) -> str:
    model = _shorten(chosen["model"])
    # As in opus-mt-en-de, wmt_en_de or fugumt-enja.
    pair = "[-_2]?".join(map(re.escape, chosen["pair"].split("-")))
    names_pair = re.search(rf"(?<![a-z]){pair}(?![a-z])", model, re.IGNORECASE)
    keys = _ALWAYS_TOLD if names_pair else ("pair", *_ALWAYS_TOLD)
    differing = [key for key in keys if any(run.get(key) != chosen.get(key) for run in settings)]
    return model + "".join(_mention(key, chosen) for key in differing)


def _mention(key: str, settings: Mapping[str, Any]) -> str:
    """Give what a label adds for a setting, such as ", beam 4" or ", en-de"."""
    value = settings.get(key)
    if value is None:
        return ""
    text = _shorten(" ".join(value) if isinstance(value, list) else str(value))
    return f", {text}" if key in ("model", "pair") else f", {key} {text}"


def _shorten(name: str) -> str:
    return name if len(name) <= _MAX_NAME else "…" + name[1 - _MAX_NAME :]
