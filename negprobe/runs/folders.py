"""Saving a result so that its folder holds all of it or none, and harms no other."""

import errno
import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.files import passing_lock, remove_abandoned_scratch, scratch_folder, user_path

RUNS = Path("runs")
_LOCK = ".negprobe-lock"
_INCOMING = ".negprobe-incoming"
"""A finished result whose files are being moved into the folder. Any process may finish that."""
_STALE = ".stale"
"""In the incoming folder, this has an empty file for each old one that must be deleted first."""
_KINDS = ("run", "check", "audit")
DISAGREEMENTS, RANKING = "disagreements.csv", "ranking.csv"
_MANIFESTS = (*(f"{kind}.json" for kind in _KINDS), DISAGREEMENTS, RANKING)
"""A folder that has one of these has the rest of its result. The tables are a comparison's."""

Occupant = tuple[tuple[str, int, int], ...]
"""The name, inode and time of each saved file in a folder, which tell one result from another."""


@dataclass(frozen=True)
class Layout:
    kind: str
    """One of `_KINDS`."""
    views: tuple[str, ...]
    """The files that can be made again from the others."""

    @property
    def manifest(self) -> str:
        """This file is written last, so a folder that has it has all the rest."""
        return f"{self.kind}.json"

    @property
    def files(self) -> list[str]:
        return ["rows.parquet", *self.views, self.manifest]


@dataclass(frozen=True)
class Destination:
    layout: Layout
    folder: Path | None
    """None for a new folder under runs/."""
    occupant: Occupant
    """What the folder held before the work began. Only that may be replaced."""


def kind_in(folder: Path) -> str | None:
    """Say whether the folder holds a run, a check, an audit or none."""
    _finish_interrupted_save(folder)
    return saved_kind(folder)


def with_article(kind: str) -> str:
    return f"{'an' if kind == 'audit' else 'a'} {kind}"


def prepare(layout: Layout, folder: str | os.PathLike[str] | None, overwrite: bool) -> Destination:
    """Refuse a folder that the result could not be saved in. Call it before the work begins."""
    out = None if folder is None else user_path(folder)
    occupant: Occupant = ()
    if out:
        if (kind := kind_in(out)) not in (None, layout.kind):
            raise NegprobeError(
                f"{out} holds {with_article(kind)}; give this {layout.kind} another --out"
            )
        remove_abandoned_scratch(out.parent)
        occupant = _occupant(out, layout)
    remove_abandoned_scratch(out or RUNS)
    if occupant and not overwrite:
        raise NegprobeError(
            f"{out} already exists and holds {with_article(layout.kind)}'s files; "
            "give another --out, or --overwrite"
        )
    target = (out or RUNS).absolute()
    try:
        nearest = next(path for path in [target, *target.parents] if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise NegprobeError(
            f"can't write to {out or RUNS}: {error.strerror}; give another --out"
        ) from error
    return Destination(layout, out, occupant)


def fill(destination: Destination, name: str, write: Callable[[Path], None]) -> Path:
    """Let `write` fill a scratch folder first, so that a failure leaves no partial result.

    `name` follows the time in the name of a new folder. If another result has arrived at the
    destination meanwhile, this one is saved beside it, and the error says where.
    """
    out, kind = destination.folder, destination.layout.kind
    parent = RUNS if out is None else out if out.is_dir() else out.parent
    parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(parent) as scratch:
        write(scratch)
        if out is None:
            return _move_to_free_name(scratch, RUNS / f"{datetime.now():%Y%m%d-%H%M%S}-{name}")
        if _move_if_free(scratch, out) or _move_into(scratch, out, destination):
            return out
        try:
            kept = _move_to_free_name(scratch, out.resolve())
        except OSError:  # The folder is a mount point, or its parent is read-only.
            kept = _move_to_free_name(scratch, out / kind)
    raise NegprobeError(
        f"another {kind} was saved in {out} meanwhile, so this one is in {kept}; "
        f"give each {kind} its own --out"
    )


def saved_kind(folder: Path) -> str | None:
    """This is `kind_in` for a folder that is `locked`."""
    # pathlib's is_file can raise.
    found = (kind for kind in _KINDS if os.path.isfile(folder / f"{kind}.json"))  # noqa: PTH113
    return next(found, None)


def _occupant(folder: Path, layout: Layout) -> Occupant:
    found = []
    for name in layout.files:
        with suppress(OSError):
            state = (folder / name).lstat()
            found.append((name, state.st_ino, state.st_mtime_ns))
    return tuple(found)


def _has_newcomer(folder: Path, destination: Destination) -> bool:
    """Drawing a result's figures or report again doesn't make it another."""
    layout, expected = destination.layout, destination.occupant
    new = {name for name, _, _ in set(_occupant(folder, layout)) - set(expected)}
    return bool(new - set(layout.views) if expected else new)


def _move_if_free(scratch: Path, target: Path) -> bool:
    if os.path.lexists(target):
        return False
    try:
        scratch.rename(target)
    except OSError as error:
        # Of two renames to one name, the system lets only the first through.
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise
        return False
    return True


def _move_to_free_name(scratch: Path, wanted: Path) -> Path:
    return next(name for name in _numbered(wanted) if _move_if_free(scratch, name))


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.parent / f"{path.name}-{number}" for number in itertools.count(2))


def _move_into(scratch: Path, folder: Path, destination: Destination) -> bool:
    """Replace what the folder holds, unless that is another result than was expected."""
    with locked(folder):
        if _has_newcomer(folder, destination):
            return False
        replace_files(scratch, folder, destination.layout.views)
    return True


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other saves out of the folder, and first finish one that was interrupted."""
    with passing_lock(folder / _LOCK):
        _move_incoming(folder)
        yield


def replace_files(scratch: Path, folder: Path, old: Iterable[str]) -> None:
    """Put the files of `scratch` in the place of the `old` ones in a `locked` folder."""
    # A figure that the new result lacks must not seem to be one of its own.
    for name in old:
        if os.path.lexists(folder / name) and not (scratch / name).exists():
            (scratch / _STALE).mkdir(exist_ok=True)
            (scratch / _STALE / name).touch()
    # A kill before this rename leaves the old result, and a kill after it leaves the new one.
    scratch.rename(folder / _INCOMING)
    _move_incoming(folder)


def _move_incoming(folder: Path) -> None:
    """Move file by file, since whatever else the user keeps in the folder must stay."""
    incoming, stale = folder / _INCOMING, folder / _INCOMING / _STALE
    if not _is_folder(incoming):
        return
    if manifests := [name for name in _MANIFESTS if (incoming / name).exists()]:
        (folder / manifests[0]).unlink(missing_ok=True)
        if _is_folder(stale):
            for mark in sorted(stale.iterdir(), key=lambda mark: mark.name not in _MANIFESTS):
                (folder / mark.name).unlink(missing_ok=True)
                mark.unlink()
            stale.rmdir()
        for file in sorted(incoming.iterdir(), key=lambda file: file.name in manifests):
            file.replace(folder / file.name)
    incoming.rmdir()


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _finish_interrupted_save(folder: Path) -> None:
    with suppress(OSError):  # A folder that is read-only stays as it is.
        if (folder / _INCOMING).exists() or (folder / _LOCK).exists():
            with passing_lock(folder / _LOCK):
                _move_incoming(folder)
