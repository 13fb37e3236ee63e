"""Paths, hashes of files, and writing files so that they appear whole or not at all."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

_HASH_DIGITS = 12
_LARGE_BYTES = 20_000_000
_SETTLED_SECONDS = 3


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
    marks = [(one.st_ino, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in states]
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
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write, which becomes `path` if the block succeeds."""
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
