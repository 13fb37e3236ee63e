"""Opening a file or standard input as bytes, whatever it is compressed with."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from negprobe.errors import NegprobeError, first_line

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"BZh\d1AY&SY": bz2.open,
}
_MAGIC_BYTES = 10


class Stream(io.RawIOBase):
    """Shows its first bytes without using them up, which a pipe can't do by seeking."""

    def __init__(self, file: IO[bytes], name: str, on_disk: bool) -> None:
        self.name, self._file, self._on_disk = name, file, on_disk
        with self._explaining():
            self.magic = self._unread = file.read(_MAGIC_BYTES)

    def read(self, size: int = -1) -> bytes:
        start = self._unread if size < 0 else self._unread[:size]
        self._unread = self._unread[len(start) :]
        with self._explaining():
            return start + self._file.read(max(-1, size - len(start)))

    @contextmanager
    def whole(self) -> Iterator[IO[bytes]]:
        """A file that can seek, for the formats that keep their index at the end."""
        if self._on_disk:
            self._file.seek(0)
            yield self._file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self, copy)
            copy.seek(0)
            yield copy

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise damaged(self.name, error) from error


@contextmanager
def open_stream(path: Path) -> Iterator[Stream]:
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise NegprobeError(f"can't read {path}: {error.strerror}; check the path") from error
        stream = Stream(file, describe(path), on_disk=str(path) != "-" and file.seekable())
        for magic, decompress in _COMPRESSIONS.items():
            if re.match(magic, stream.magic):
                inner = stack.enter_context(decompress(stream))  # type: ignore[arg-type]
                stream = Stream(inner, stream.name, on_disk=False)
                break
        yield stream


def describe(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def format_suffix(path: Path) -> str:
    """`.csv` for `News.CSV.gz`."""
    return Path(re.sub(r"\.(gz|gzip|xz|bz2)$", "", path.name.lower())).suffix


def damaged(name: str, error: Exception) -> NegprobeError:
    return NegprobeError(
        f"{name} is damaged or cut short ({first_line(error)}); copy or save it again"
    )
