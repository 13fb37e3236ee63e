"""Reading users' text: from bytes to lines."""

import codecs
import itertools
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

import charset_normalizer

from negprobe.errors import NegprobeError, warn

# What Windows saves each language as. Offering only these keeps a short file from being misread.
_LEGACY_ENCODINGS = {"ja": "cp932", "zh": "gb18030", "ro": "cp1250"}

MAX_LINE = 100_000
_CHUNK_BYTES = 1 << 20

_APOSTROPHES = re.compile(r"[‘’ʼ＇]|(?<=\w)[´`′](?=\w)|&(?:apos|rsquo|#39|#x27|#8217);")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def read_text(path: Path, languages: Iterable[str], encoding: str | None = None) -> str:
    """The text of a file, or of standard input for `-`, with line ends as newlines."""
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from error
    text = str(_decode(data, path, languages, encoding))
    if not text.strip():
        raise NegprobeError(f"{describe(path)} is empty; give text with one sentence a line")
    return re.sub(r"\r+\n|\r", "\n", text)


def read_lines(path: Path, languages: Iterable[str], encoding: str | None = None) -> list[str]:
    # Not splitlines(), which also splits at U+2028 and form feed and so misaligns parallel files.
    return read_text(path, languages, encoding).removesuffix("\n").split("\n")


def stream_lines(path: Path, languages: Iterable[str], encoding: str | None) -> Iterator[str]:
    """The lines of a file of any size. Its first megabyte shows the encoding."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            sample = first = file.read(_CHUNK_BYTES)
            if len(first) == _CHUNK_BYTES and (end := first.rfind(b"\n")) > 0:
                # The last character may be cut in two. Only UTF-16 has zero bytes.
                sample = first[: end - end % 2 if b"\0" in first else end]
            reading = _decode(sample, path, languages, encoding)
            codec = "utf_8" if "utf_8" in reading.could_be_from_charset else reading.encoding
            chunks = itertools.chain([first], iter(lambda: file.read(_CHUNK_BYTES), b""))
            # A stray carriage return inside a line of a corpus must not end it.
            newline = "\n" if "\n" in str(reading) else "\r"
            yield from _split(codecs.iterdecode(chunks, encoding or codec), newline, path)
    except OSError as error:
        raise _unreadable(path, error) from error
    except UnicodeError as error:
        raise _not_text(path, encoding or "UTF-8") from error


def normalise(sentence: str) -> str:
    """One spelling for what typing and typesetting vary. Marian's tokenizer doesn't do this."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", sentence))
    return " ".join(_APOSTROPHES.sub("'", text).split())


def describe(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def _split(chunks: Iterable[str], newline: str, path: Path) -> Iterator[str]:
    rest, done = "", 0
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(newline)
        for number, line in enumerate([*lines, rest], done + 1):
            if len(line) >= MAX_LINE:
                raise NegprobeError(
                    f"{describe(path)}, line {number}: {MAX_LINE:,} characters or more; "
                    "give one sentence a line"
                )
        yield from (line.removeprefix("\ufeff").rstrip("\r") for line in lines)
        done += len(lines)
    if rest:
        yield rest.removeprefix("\ufeff")


def _decode(
    data: bytes, path: Path, languages: Iterable[str], encoding: str | None
) -> charset_normalizer.CharsetMatch:
    usual = ["utf_8", "utf_16", *(_LEGACY_ENCODINGS.get(code, "cp1252") for code in languages)]
    readings = charset_normalizer.from_bytes(
        data,
        cp_isolation=[_codec(encoding)] if encoding else usual,
        threshold=1.0,
        preemptive_behaviour=False,
    )
    # The library's own ranking puts Windows-1252 above UTF-8 for many short files with a ’.
    reading = min(readings, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
    if reading is None or "\0" in str(reading):
        raise _not_text(path, encoding or "plain")
    if data and not encoding and not (reading.bom or "utf_8" in reading.could_be_from_charset):
        warn(
            f"{describe(path)} is not UTF-8 and was read as {reading.encoding}; "
            "if that is wrong, save it as UTF-8 or see --encoding"
        )
    return reading


def _unreadable(path: Path, error: OSError) -> NegprobeError:
    return NegprobeError(f"can't read {path}: {error.strerror}; check the path")


def _not_text(path: Path, kind: str) -> NegprobeError:
    return NegprobeError(
        f"{describe(path)} is not {kind} text; save it as UTF-8 text, or name its --encoding"
    )


def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except LookupError as error:
        raise NegprobeError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from error
