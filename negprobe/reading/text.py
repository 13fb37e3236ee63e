"""Reading users' text: from bytes to lines."""

import codecs
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import charset_normalizer

from negprobe.errors import NegprobeError, warn
from negprobe.reading.limits import MAX_LINE_BYTES, is_too_long, too_long
from negprobe.reading.streams import Stream, describe, open_stream

__all__ = ["describe", "empty", "lines_of", "normalise", "read_lines", "read_text"]

# What Windows saves each language as. Offering only these keeps a short file from being misread.
_LEGACY_ENCODINGS = {"ja": "cp932", "zh": "gb18030", "ro": "cp1250"}

# UTF-16 and ISO-2022-JP can be all ASCII bytes. Zero bytes and these escapes give them away.
_NOT_ASCII_TEXT = re.compile(rb"\x00|\x1b\$")

_CHUNK_BYTES = 1 << 20
# A JSON document may be all on one line.
_MAX_DOCUMENT_LINE_BYTES = 64 * MAX_LINE_BYTES

_APOSTROPHES = re.compile(r"[‘’ʼ＇]|(?<=\w)[´`′](?=\w)|&(?:apos|rsquo|#39|#x27|#8217);")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def read_text(path: Path, languages: Iterable[str], encoding: str | None = None) -> str:
    """A whole document, or standard input for `-`, with a newline after each line."""
    return "\n".join([*read_lines(path, languages, encoding, _MAX_DOCUMENT_LINE_BYTES), ""])


def read_lines(
    path: Path, languages: Iterable[str], encoding: str | None = None, limit: int = MAX_LINE_BYTES
) -> list[str]:
    with open_stream(path) as stream:
        lines = list(lines_of(stream, languages, encoding, limit))
    if not any(map(str.strip, lines)):
        raise empty(describe(path))
    return lines


def lines_of(
    stream: Stream, languages: Iterable[str], encoding: str | None, limit: int = MAX_LINE_BYTES
) -> Iterator[str]:
    """The lines of a text of any size."""
    rest, done, old_mac = "", 0, None
    for text in _decoded(stream, languages, encoding):
        if "\0" in text:
            raise _binary(stream.name)
        text = rest + text
        # The newline that follows a last carriage return may be in the next chunk.
        body = text.rstrip("\r")
        ending = text[len(body) :]
        if "\r" in body:
            body = re.sub(r"(?<!\r)\r+\n", "\n", body)
        if old_mac is None and ("\n" in body or "\r" in body):
            # Elsewhere a carriage return is a stray, and ending a line at it would misalign files.
            old_mac = body.count("\r") > body.count("\n")
        # Not splitlines(), which also splits at U+2028 and form feed.
        *lines, rest = (body.replace("\r", "\n") if old_mac else body).split("\n")
        rest += ending
        if 4 * max(map(len, [*lines, rest])) > limit:
            for number, line in enumerate([*lines, rest], done + 1):
                if is_too_long(line, limit):
                    raise too_long(f"{stream.name}, line {number:,}", limit)
        # Files that were joined end to end keep their byte-order marks.
        yield from [line.removeprefix("\ufeff") for line in lines] if "\ufeff" in body else lines
        done += len(lines)
    if rest := rest.removeprefix("\ufeff"):
        yield from rest.removesuffix("\r").split("\r") if old_mac else [rest.rstrip("\r")]


def normalise(sentence: str) -> str:
    """One spelling for what typing and typesetting vary. Marian's tokenizer doesn't do this."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", sentence))
    return " ".join(_APOSTROPHES.sub("'", text).split())


def empty(name: str) -> NegprobeError:
    return NegprobeError(f"{name} is empty; give text with one sentence a line")


def _decoded(stream: Stream, languages: Iterable[str], encoding: str | None) -> Iterator[str]:
    chunks = iter(lambda: stream.read(_CHUNK_BYTES), b"")
    named = encoding and _codec(encoding)
    # ASCII reads the same in every candidate, so it says nothing about the encoding.
    while (first := next(chunks, b"")).isascii() and not _NOT_ASCII_TEXT.search(first):
        if not first:
            return
        yield first.decode("ascii")
    sample = first + next(chunks, b"")
    if named:
        # One --encoding serves all of a command's files, and describes those that aren't UTF-8.
        codec = "utf-8" if _is_utf8(sample) else named
    else:
        codec = _detect(sample, stream.name, languages)
    try:
        yield from codecs.iterdecode(itertools.chain([sample], chunks), codec)
    except UnicodeError as error:
        raise _not_text(stream.name, codec if codec == named else f"all {codec}") from error


def _is_utf8(sample: bytes) -> bool:
    """Text in another encoding is almost never valid UTF-8 beyond ASCII."""
    try:
        text, _ = codecs.utf_8_decode(sample, "strict", len(sample) < 2 * _CHUNK_BYTES)
    except UnicodeError:
        return False
    return not text.isascii() and "\0" not in text


def _detect(sample: bytes, name: str, languages: Iterable[str]) -> str:
    if len(sample) == 2 * _CHUNK_BYTES:
        # The last character may be cut in two. Only UTF-16 has zero bytes.
        wide = b"\0" in sample
        end = max(map(sample.rfind, [b"\n\0", b"\0\n", b"\r\0"] if wide else [b"\n", b"\r"]))
        if end < _CHUNK_BYTES and not wide:
            # With no line end at hand, cut before a byte that starts a character in UTF-8.
            end = len(sample.rstrip(bytes(range(0x80, 0xC0)))) - 1
        sample = sample[: end - end % 2 if wide else end] if end > 0 else sample
    readings = charset_normalizer.from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", *(_LEGACY_ENCODINGS.get(c, "cp1252") for c in languages)],
        threshold=1.0,
        preemptive_behaviour=False,
    )
    # The library's own ranking puts Windows-1252 above UTF-8 for many short files with a ’.
    reading = min(readings, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
    if reading is None or "\0" in str(reading):
        raise _binary(name) if b"\0" in sample else _not_text(name, "plain")
    if "utf_8" in reading.could_be_from_charset:
        return "utf-8"
    if not reading.bom:
        warn(
            f"{name} is not UTF-8 and was read as {reading.encoding}; "
            "if that is wrong, save it as UTF-8 or see --encoding"
        )
    return reading.encoding


def _not_text(name: str, kind: str) -> NegprobeError:
    return NegprobeError(
        f"{name} is not {kind} text; save it as UTF-8 text, or name its --encoding"
    )


def _binary(name: str) -> NegprobeError:
    return NegprobeError(
        f"{name} is not plain text: it holds zero bytes; save it as UTF-8 text, "
        "or name its --encoding, such as utf-16-le"
    )


def _codec(encoding: str) -> str:
    try:
        # Unlike codecs.lookup, this refuses what isn't a text encoding, such as zip.
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise NegprobeError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from error
    return encoding
