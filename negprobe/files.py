"""Paths, hashes of files, and writing files so that they appear whole or not at all."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_HASH_DIGITS = 12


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
