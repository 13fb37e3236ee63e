"""The folder that a training writes: setting it up, and telling whether it can be resumed."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from negprobe.errors import NegprobeError, first_line
from negprobe.files import passing_lock, scratch_folder, write_text

FORMAT_VERSION = 1
_RECIPE = "training/recipe.json"

Recipe = dict[str, Any]
"""What must not change when a training is resumed, by the name of its flag."""


def holds_training(out: Path, recipe: Recipe) -> bool:
    """Say whether `out` holds this training or is empty. Any other content is refused."""
    with _using(out):
        if not (out / _RECIPE).exists():
            if out.exists() and (not out.is_dir() or any(out.iterdir())):
                raise NegprobeError(f"{out} is not empty and holds no training; give another --out")
            return False
    old = read_recipe(out)
    for key, value in recipe.items():
        if old.get(key) != value:
            raise NegprobeError(
                f"{out} holds a training with another --{key}; "
                "repeat its command to resume it, or give another --out"
            )
    return True


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """Yield a scratch folder to fill, whose files become `out`'s if the block succeeds."""
    with ExitStack() as stack:
        with _using(out):
            out.resolve().parent.mkdir(parents=True, exist_ok=True)
            scratch = stack.enter_context(scratch_folder(out.resolve().parent))
            (scratch / "training").mkdir()
        yield scratch
        with _using(out):
            out.resolve().mkdir(exist_ok=True)
            with passing_lock(out / ".negprobe-lock"):
                if (out / "training").exists():
                    raise NegprobeError(f"another training began in {out}; give another --out")
                # The recipe's folder goes last, because it marks the rest as complete.
                for entry in sorted(scratch.iterdir(), key=lambda entry: entry.is_dir()):
                    shutil.move(entry, out / entry.name)


@contextmanager
def locked(out: Path) -> Iterator[None]:
    try:
        with FileLock(out / "training" / "lock", blocking=False):
            yield
    except Timeout as error:
        raise NegprobeError(f"another process is training in {out}; wait for it") from error


def read_recipe(out: Path) -> Recipe:
    """Give the recipe of the training in `out`, which is empty if there is none."""
    with _using(out):
        return dict(json.loads((out / _RECIPE).read_bytes())) if (out / _RECIPE).exists() else {}


def write_recipe(folder: Path, recipe: Recipe) -> None:
    write_json(folder / _RECIPE, recipe)


def write_json(file: Path, record: dict[str, Any]) -> None:
    write_text(file, json.dumps({"format_version": FORMAT_VERSION, **record}, indent=2) + "\n")


@contextmanager
def _using(out: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise NegprobeError(f"can't use {out} ({first_line(error)}); give another --out") from error
