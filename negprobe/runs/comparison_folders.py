"""Saving a comparison. It replaces an earlier one in its folder, and leaves other files alone."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.files import scratch_folder, user_path
from negprobe.runs.folders import (
    DISAGREEMENTS,
    RANKING,
    locked,
    replace_files,
    saved_kind,
    with_article,
)
from negprobe.runs.storage import FIGURE_FILES


@dataclass(frozen=True)
class ComparisonLayout:
    """The table is the comparison's manifest, so it vouches for whichever others are there."""

    table: str
    header: str
    """How the table starts, which tells it from a user's file of that name."""
    others: tuple[str, ...]

    def is_in(self, folder: Path) -> bool:
        if not (folder / self.table).is_file():
            return False
        with (folder / self.table).open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(len(self.header)) == self.header


OF_RUNS = ComparisonLayout(
    DISAGREEMENTS, "run,sentence_id,perturbation,", ("differences.csv", *FIGURE_FILES)
)
OF_CHECKS = ComparisonLayout(
    RANKING,
    "rank,check,",
    (
        *("differences.csv", "phenomena.csv", "changes.csv", "summary.md", "junit.xml"),
        *("phenomena.png", "phenomena.pdf"),
    ),
)


def save_comparison(
    folder: str | os.PathLike[str], layout: ComparisonLayout, write: Callable[[Path], object]
) -> Path:
    """Let `write` fill a scratch folder first, so that a failure leaves the earlier comparison."""
    out = user_path(folder)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with scratch_folder(out) as scratch:
            write(scratch)
            with locked(out):
                replace_files(scratch, out, _replaceable(out, layout))
    except OSError as error:
        raise NegprobeError(
            f"can't write to {out}: {error.strerror}; give another --out"
        ) from error
    return out


def _replaceable(folder: Path, layout: ComparisonLayout) -> list[str]:
    """List the files of an earlier comparison of either kind, and refuse to lose any other."""
    if saved := saved_kind(folder):
        raise NegprobeError(
            f"{folder} holds {with_article(saved)}, whose files would be lost; give another --out"
        )
    found = [kind for kind in (OF_RUNS, OF_CHECKS) if kind.is_in(folder)]
    earlier = [name for kind in found for name in (*kind.others, kind.table)]
    for name in (layout.table, *layout.others):
        if name not in earlier and os.path.lexists(folder / name):
            raise NegprobeError(
                f"{folder / name} is no part of an earlier comparison, and would be lost; "
                "move it, or give another --out"
            )
    return earlier
