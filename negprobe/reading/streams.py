"""A file or standard input is opened, unpacked and decoded here, a chunk at a time."""

import bz2
import codecs
import gzip
import io
import itertools
import logging
import lzma
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from negprobe.errors import NegprobeError, first_line, warn
from negprobe.languages.descriptions import described

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"BZh\d1AY&SY": bz2.open,
}
_MAGIC_BYTES = 10
_CHUNK_BYTES = 1 << 20

ANY_LANGUAGE = "mul"
"""This code stands for the languages of a table's other columns, which are not known."""

# These are what Windows saves each language as, and the first that fits is taken. Windows-1252
# fits nearly any bytes, so Chinese is tried before it in GB2312, which fits little else.
_LEGACY_ENCODINGS = [
    ("ja", "cp932"),
    ("zh", "gb18030"),
    (ANY_LANGUAGE, "gb2312"),
    ("ro", "cp1250"),
    ("en", "cp1252"),
    (ANY_LANGUAGE, "cp932"),
    (ANY_LANGUAGE, "gb18030"),
]
# UTF-16 and ISO-2022-JP can be all ASCII bytes. Zero bytes and these escapes give them away.
_ONLY_LOOKS_ASCII = re.compile(rb"\x00|\x1b\$")
_PO_CHARSET = re.compile(rb'(?m)^"Content-Type: text/plain; charset=(?!CHARSET)([\w-]+)')
_INSIDE_A_CHARACTER = bytes(range(0x30, 0x100))

# Beautiful Soup logs that it can't decode a file, which the user is told in one line anyway.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Stream(io.RawIOBase):
    """A stream shows its first bytes without using them up, which a pipe can't do by seeking."""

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
        """Yield a file that can seek, for the formats that keep their index at the end."""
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


def decoded(stream: Stream, languages: Collection[str], encoding: str | None) -> Iterator[str]:
    """Yield the text in chunks. `encoding` describes the file only if it is not UTF-8."""
    if encoding:
        _require_known(encoding)
    chunks = iter(lambda: stream.read(_CHUNK_BYTES), b"")
    for chunk in chunks:
        # ASCII reads the same in every encoding, so the choice waits for other bytes.
        if chunk.isascii() and not _ONLY_LOOKS_ASCII.search(chunk):
            yield chunk.decode("ascii")
            continue
        sample = chunk + next(chunks, b"")
        codec = _encoding_of(sample, stream.name, languages, encoding)
        try:
            for text in codecs.iterdecode(itertools.chain([sample], chunks), codec):
                if "\0" in text:
                    raise _binary(stream.name)
                yield text
        except UnicodeError as error:
            raise _not_text(stream.name, f"all {codec}") from error


def describe(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def format_suffix(path: Path) -> str:
    """Give the suffix that names the format, such as `.csv` for `News.CSV.gz`."""
    return Path(re.sub(r"\.(gz|gzip|xz|bz2)$", "", path.name.lower())).suffix


def damaged(name: str, error: Exception) -> NegprobeError:
    return NegprobeError(
        f"{name} is damaged or cut short ({first_line(error)}); copy or save it again"
    )


def _encoding_of(sample: bytes, name: str, languages: Collection[str], named: str | None) -> str:
    from bs4.dammit import EncodingDetector, UnicodeDammit

    if named and _ONLY_LOOKS_ASCII.search(sample):
        return named
    if len(sample) == 2 * _CHUNK_BYTES:
        sample = sample.rstrip(_INSIDE_A_CHARACTER)
    in_po = _PO_CHARSET.search(sample)
    stated = (
        named or EncodingDetector.find_declared_encoding(sample) or (in_po and in_po[1].decode())
    )
    offered = ["utf-8", *([stated.lower()] if stated else _legacy_encodings(languages))]
    reading = UnicodeDammit(sample, user_encodings=offered)
    if marked := reading.detector.sniffed_encoding:
        return marked
    if b"\0" in sample:
        raise _binary(name)
    codec = reading.original_encoding
    # The library ends by guessing, which misreads short files, so only what was offered is taken.
    if codec is None or codec not in offered:
        raise _not_text(name, named or "plain")
    if codec != "utf-8" and not stated:
        warn(
            f"{name} is not UTF-8 and was read as {codec}; "
            "if that is wrong, save it as UTF-8 or see --encoding"
        )
    return codec


def _legacy_encodings(languages: Collection[str]) -> list[str]:
    """A language that has no Windows encoding of its own shares that of English."""
    listed = dict(_LEGACY_ENCODINGS)
    own = {code: encoding for code in languages if (encoding := described(code).encoding)}
    wanted = {code if code in listed else "en" for code in languages if code not in own}
    usual = [encoding for language, encoding in _LEGACY_ENCODINGS if language in wanted]
    return [*own.values(), *usual]


def _require_known(encoding: str) -> None:
    try:
        # Unlike codecs.lookup, this refuses what isn't a text encoding, such as zip.
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise NegprobeError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from error


def _binary(name: str) -> NegprobeError:
    return NegprobeError(
        f"{name} is not plain text: it holds zero bytes; save it as UTF-8 text, "
        "or name its --encoding, such as utf-16-le"
    )


def _not_text(name: str, kind: str) -> NegprobeError:
    return NegprobeError(
        f"{name} is not {kind} text; save it as UTF-8 text, or name its --encoding"
    )
