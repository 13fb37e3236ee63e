"""Paths, hashes of files, and writing files so that they appear whole or not at all."""

import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from negprobe.errors import NegprobeError

ASSETS = Path(__file__).parent / "assets"

_HASH_DIGITS = 12
_LARGE_BYTES = 20_000_000
_SETTLED_SECONDS = 3
_SCRATCH_NAME = re.compile(r"\.negprobe-[0-9a-f]{32}")
_SCRATCH_LOCK = ".lock"
_ABANDONED_SECONDS = 24 * 3600


def user_path(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on a name like ~x.txt)


def cache_folder() -> Path:
    chosen = os.environ.get("NEGPROBE_CACHE")
    return user_path(chosen).absolute() if chosen else platformdirs.user_cache_path("negprobe")


def files_hash(files: Iterable[Path]) -> str:
    """The start of the SHA-256 of the files' bytes, one after another."""
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()[:_HASH_DIGITS]


def remembered_hash(files: Sequence[Path]) -> str:
    """`files_hash`, which for large files is kept in the cache until one of them changes."""
    states = [file.stat() for file in files]
    # A second change within one tick of the file system's clock would not show.
    is_settled = all(time.time() - state.st_ctime > _SETTLED_SECONDS for state in states)
    if not is_settled or sum(state.st_size for state in states) < _LARGE_BYTES:
        return files_hash(files)
    marks = [
        (state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns) for state in states
    ]
    note = cache_folder() / "hashes" / text_hash(repr([[*map(Path.resolve, files)], marks]))
    with suppress(OSError, UnicodeError):
        if re.fullmatch(f"[0-9a-f]{{{_HASH_DIGITS}}}", digest := note.read_text("ascii")):
            return digest
    digest = files_hash(files)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        write_text(note, digest)
    return digest


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_HASH_DIGITS]


@contextmanager
def passing_lock(path: Path, blocking: bool = True) -> Iterator[None]:
    """Hold a lock whose file exists only while it is held, or after its holder was killed."""
    from filelock import FileLock

    with FileLock(path, blocking=blocking):
        try:
            yield
        finally:
            # filelock tries again if the file that it has locked turns out to be deleted.
            with suppress(OSError):
                path.unlink()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty, hidden folder under `parent`, which the block may fill and rename.

    What is left of it is removed afterwards or, if the process is killed, by the next call.
    """
    parent.stat()  # filelock would make a missing folder, and so hide a mistyped path.
    remove_abandoned_scratch(parent)
    with ExitStack() as stack:
        while True:
            scratch = parent / f".negprobe-{uuid.uuid4().hex}"
            scratch.mkdir()
            # Until it is locked, another process may take it for abandoned.
            with suppress(FileNotFoundError, FileExistsError):
                stack.enter_context(_owning(scratch, blocking=True))
                break
        (scratch / "files").mkdir()
        yield scratch / "files"


def remove_abandoned_scratch(parent: Path) -> None:
    """Remove the scratch folders of dead processes. A live process holds its folder's lock."""
    for scratch in parent.glob(".negprobe-*"):
        if not _SCRATCH_NAME.fullmatch(scratch.name) or scratch.is_symlink():
            continue
        with suppress(OSError):  # which includes the timeout of a lock that is held
            names = {entry.name for entry in scratch.iterdir()}
            # Files without a lock are an earlier release's, and only their age tells.
            is_old = time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS
            if not names:
                scratch.rmdir()
            elif _SCRATCH_LOCK in names or is_old:
                with _owning(scratch, blocking=False):
                    pass


@contextmanager
def _owning(scratch: Path, blocking: bool) -> Iterator[None]:
    """Lock a scratch folder, and then remove it. The lock goes last, in case of another kill."""
    with ExitStack() as stack:
        stack.callback(_remove_if_empty, scratch)
        stack.enter_context(passing_lock(scratch / _SCRATCH_LOCK, blocking))
        stack.callback(_empty_scratch, scratch)
        yield


def _empty_scratch(scratch: Path) -> None:
    with suppress(OSError):
        for entry in scratch.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry, ignore_errors=True)
            elif entry.name != _SCRATCH_LOCK:
                entry.unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write, which becomes `path` if the block succeeds."""
    with scratch_folder(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def prepare_output(
    file: str | os.PathLike[str], flag: str, inputs: Iterable[Path], overwrite: bool
) -> Path:
    """Refuse a file of `flag` that can't or must not be written. Call it before the work begins."""
    path = user_path(file)
    try:
        if str(file) == "-" or (path.exists() and not path.is_file()):
            raise NegprobeError(f"{flag} is {path}; give the name of a file")
        if path.exists() and any(_is_same_file(path, source) for source in inputs):
            raise NegprobeError(f"{path} is the input, which is never replaced; name another file")
        if path.exists() and not overwrite:
            raise NegprobeError(f"{path} already exists; give another {flag}, or --overwrite")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise unwritable(path, flag, error) from error
    return path


def unwritable(path: Path, flag: str, error: OSError) -> NegprobeError:
    return NegprobeError(f"can't write {path}: {error.strerror}; give another {flag}")


def _is_same_file(path: Path, source: Path) -> bool:
    """Say whether the existing file `path` is the input `source`."""
    # A shell may have opened the file as standard input.
    if str(source) == "-":
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    return source.exists() and path.samefile(source)
