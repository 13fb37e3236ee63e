"""Decoded text is cut into lines here, and the characters of a line are cleaned."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.languages import HAN_AND_KANA, has_words
from negprobe.protocols import Translation
from negprobe.reading.limits import MAX_LINE_BYTES, is_too_long, too_long
from negprobe.reading.streams import decoded, open_stream
from negprobe.reading.streams import describe as describe
from negprobe.reading.tokenised import join_subwords

# A soft hyphen, zero-width spaces, marks of direction and a stray byte-order mark are invisible.
_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"
# These are radicals (⽆), ligatures (ﬁ), half-width kana (ﾅｲ) and mathematical letters (𝐧𝐨𝐭).
# NFKC is kept to them, because it also changes ordinary text such as ，？１…², and with it chrF.
_LOOK_ALIKES = "\u2e80-\u2fdf\ufb00-\ufb06\uff66-\uff9f\U0001d400-\U0001d6a3"
_FOLDED = re.compile(f"[{_LOOK_ALIKES}]+")
_FULL_WIDTH_LETTERS = re.compile("[Ａ-Ｚａ-ｚ]+")
# Joiners spell Persian and emoji, but mean nothing beside a Latin letter, Han or kana.
_DROPPED = re.compile(f"[{_INVISIBLE}]|(?<=[A-Za-z{HAN_AND_KANA}])[\u200c\u200d]+")
# ftfy is slow, so it gets only the lines with one of those characters, an entity or a sign of
# mojibake: a Windows quote or dash that was read as Latin-1, or two neighbours that are neither
# ASCII nor East Asian (â€™).
_MAY_BE_DIRTY = re.compile(
    f"[{_INVISIBLE}{_LOOK_ALIKES}\u200c\u200dａ-ｚ\x91-\x97ÂÃ]|&#?\\w{{1,24}};|[\x80-\u2fff]{{2}}"
)
# Sorting combining marks takes quadratic time, so a long line is cleaned in pieces, which end at
# a space where they can.
_PIECE = re.compile(r"[^\t\n\r]{1,1500}(?:(?<= )|(?![^\t\n\r]))|[^\t\n\r]{1500}")
_APOSTROPHES = re.compile(r"[‘’ʼ＇]|(?<=\w)[´`′](?=\w)")


def read_lines(
    path: Path, languages: Collection[str], encoding: str | None = None, limit: int = MAX_LINE_BYTES
) -> list[str]:
    """Read the lines of a file as they stand, whatever its format."""
    with open_stream(path) as stream:
        lines = list(lines_of(decoded(stream, languages, encoding), stream.name, limit))
    if not any(map(str.strip, lines)):
        raise empty(describe(path))
    return lines


def lines_of(chunks: Iterable[str], name: str, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """Cut a text of any size into lines."""
    rest, done, old_mac = "", 0, None
    for chunk in chunks:
        text = rest + chunk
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
                    raise too_long(f"{name}, line {number:,}", limit)
        # Files that were joined end to end keep their byte-order marks.
        yield from [line.removeprefix("\ufeff") for line in lines] if "\ufeff" in body else lines
        done += len(lines)
    if rest := rest.removeprefix("\ufeff"):
        yield from rest.removesuffix("\r").split("\r") if old_mac else [rest.rstrip("\r")]


def cleaned(text: str) -> str:
    """Mend the entities, mojibake, invisible characters and look-alikes that would hide a cue.

    `don&rsquo;t` becomes `don’t`. Ordinary text is left as it was written, and no line break or
    tab is added or removed.
    """
    if text.isascii() and "&" not in text:
        return text
    if not _MAY_BE_DIRTY.search(text) and unicodedata.is_normalized("NFC", text):
        return text
    # Full-width letters are ordinary in Japanese and Chinese only.
    if not re.search(f"[、。{HAN_AND_KANA}{_LOOK_ALIKES}]", text):
        text = _FULL_WIDTH_LETTERS.sub(_folded, text)
    return _PIECE.sub(_cleaned_piece, text)


def cleaned_translations(
    translations: Mapping[str, Translation], keep_subwords: bool = False
) -> dict[str, Translation]:
    """Clean a translator's answers. They are then both what detectors read and what users see."""
    results = dict(translations)
    for source, translation in translations.items():
        text = cleaned(translation.text if keep_subwords else join_subwords(translation.text))
        if text != translation.text:
            is_emptied = translation.status == "ok" and not has_words(text)
            status = "empty" if is_emptied else translation.status
            results[source] = replace(translation, text=text, status=status)
    return results


def normalise(sentence: str) -> str:
    """Clean a source and give it plain apostrophes and spaces, as Marian's tokenizer does not."""
    return " ".join(_APOSTROPHES.sub("'", cleaned(sentence)).split())


def empty(name: str) -> NegprobeError:
    return NegprobeError(f"{name} is empty; give text with one sentence a line")


def _cleaned_piece(piece: re.Match[str]) -> str:
    import ftfy

    text = ftfy.fix_text(
        piece[0],
        unescape_html=True,
        uncurl_quotes=False,
        fix_character_width=False,
        fix_latin_ligatures=False,
        fix_line_breaks=False,
        remove_control_chars=False,
        remove_terminal_escapes=False,
    )
    # An entity may have spelt a line break.
    return _FOLDED.sub(_folded, _DROPPED.sub("", re.sub(r"[\t\n\r]", " ", text)))


def _folded(characters: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", characters[0])
