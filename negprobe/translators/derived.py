"""Folders in the cache that are derived from a user's model, such as its conversion.

Each is made once, appears whole or not at all, and is named by a hash of what it was made from.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from negprobe.errors import NegprobeError, warn
from negprobe.files import cache_folder, remembered_hash, scratch_folder, text_hash, write_text

CONVERTED, ASSEMBLED = "ctranslate2", "assembled"

_SEAL = "seal.txt"
# The number rises when more models can be converted, so that earlier refusals don't count.
_REFUSAL = "refusal-2.txt"


class Unconvertible(NegprobeError):
    """A model can't be converted. The message says why: "it has separate vocabularies"."""


class NoRoom(Unconvertible):
    """The machine lacks the room for a conversion, which is therefore tried again next time."""


def made_once(kind: str, made_from: object, make: Callable[[Path], None]) -> Path:
    """Give the folder that `make` has filled, now or in an earlier run.

    If `make` raises `Unconvertible`, later calls raise that too, without calling it.
    """
    folder = cache_folder() / kind / text_hash(repr(made_from))
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    # Other runs and Ray's workers wait here, and find the work done.
    with FileLock(folder.with_suffix(".lock")):
        if (folder / _REFUSAL).exists():
            raise Unconvertible((folder / _REFUSAL).read_text("utf-8", errors="replace"))
        if not _is_whole(folder):
            _make(folder, make)
    return folder


@contextmanager
def keeping_conversion() -> Iterator[None]:
    """Turn a cache folder that can't be written into a reason not to use CTranslate2."""
    try:
        yield
    except OSError as error:
        raise NoRoom(
            f"its conversion can't be kept in {cache_folder() / CONVERTED} "
            f"({error.strerror or error}; NEGPROBE_CACHE moves that folder)"
        ) from error


def _make(folder: Path, make: Callable[[Path], None]) -> None:
    if (folder / _SEAL).exists():
        warn(f"the model in {folder} is damaged, and is made again")
    shutil.rmtree(folder, ignore_errors=True)
    try:
        with scratch_folder(folder.parent) as scratch:
            make(scratch)
            write_text(scratch / _SEAL, _hash(scratch))
            scratch.rename(folder)
    except Unconvertible as error:
        if not isinstance(error, NoRoom):
            folder.mkdir()
            write_text(folder / _REFUSAL, str(error))
        raise


def _is_whole(folder: Path) -> bool:
    return (folder / _SEAL).exists() and (folder / _SEAL).read_bytes() == _hash(folder).encode()


def _hash(folder: Path) -> str:
    """Subfolders are left out, so that they can be added to later."""
    return remembered_hash(
        sorted(file for file in folder.iterdir() if file.is_file() and file.name != _SEAL)
    )
