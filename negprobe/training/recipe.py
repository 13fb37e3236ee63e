"""A training's recipe: the preset, the flags and the input that it must be resumed with."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from negprobe.errors import unknown, warn
from negprobe.reading.parallel import Example, examples_of
from negprobe.training.settings import TrainingSettings
from negprobe.workfolder import Recipe, holds_training, read_recipe

# Cleaning changes the hash of a few sentences, which moves them into or out of a random split.
_LEAST_OVERLAP = 0.95


def read_presets(file: Path) -> dict[str, dict[str, Any]]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


def choose_preset(file: Path, settings: TrainingSettings) -> dict[str, Any]:
    """Give the preset's values or, for a folder that was begun with other ones, those.

    A preset may change between releases, and a training can only go on as it began. A folder
    that holds another training is refused.
    """
    presets, recipe = read_presets(file), read_recipe(settings.out)
    if settings.preset not in presets:
        raise unknown("preset", settings.preset, presets)
    preset = presets[settings.preset]
    begun = dict(recipe.get("preset", preset))
    # A recipe of 0.2.0 has only the values, and of its presets only Sockeye's `small` has changed.
    by_values = next((name for name, values in presets.items() if values == begun), "small")
    is_same = recipe.get("preset_name", by_values) == settings.preset
    holds_training(settings.out, make_recipe(settings, begun if is_same else preset))
    if begun != preset:
        warn(f"{settings.out} goes on with the settings that it began with, and not today's preset")
    return begun


def make_recipe(settings: TrainingSettings, preset: dict[str, Any]) -> Recipe:
    return {
        "backend": settings.backend,
        "pair": str(settings.pair),
        "init": settings.base and settings.base.identity,
        "seed": settings.seed,
        "preset": preset,
        "split": list(settings.sizes),
        "learning-rate": settings.learning_rate,
    }


def require_same_input(out: Path, digest: str, validation: set[int]) -> None:
    """Refuse an input other than the one that the training in `out` began with.

    0.2.0 cleaned text less, so one soft hyphen in a corpus gives it another digest today. The
    input of its folders is recognised by the validation pairs, which they keep. `validation` has
    the `hash` of each of today's, since there may be millions.
    """
    has_other_digest = read_recipe(out).get("input") != digest
    if is_from_0_2(out) and has_other_digest and _has_validation(out, validation):
        warn(f"{out} is from negprobe 0.2.0, so the input is matched by its validation pairs alone")
    else:
        holds_training(out, {"input": digest})


def is_from_0_2(out: Path) -> bool:
    recipe = read_recipe(out)
    return bool(recipe) and "preset_name" not in recipe


def read_table(file: Path) -> Iterator[Example]:
    """Read a part of the split, as a training keeps it in its folder."""
    with file.open(encoding="utf-8", newline="\n") as rows:
        for row in rows:
            yield Example(*row.removesuffix("\n").split("\t"))


def _has_validation(out: Path, validation: set[int]) -> bool:
    file = out / "training" / "validation.tsv"
    if not file.exists():
        return False
    kept = set(map(hash, examples_of(read_table(file), str(file))))
    return len(kept & validation) >= _LEAST_OVERLAP * len(kept | validation)
