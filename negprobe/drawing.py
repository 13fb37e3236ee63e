"""What all figures share: drawing users' text as the text that it is, and saving."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager, patheffects
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from negprobe.files import whole_file

DPI = 200
_LATIN_FAMILY = "DejaVu Sans"
"""It comes with matplotlib."""
_REGULAR = 400
_UNREADABLE = (OSError, RuntimeError, ValueError)
# These have a placeholder for every character.
_PLACEHOLDERS = re.compile(r"Last ?Resort|Adobe (Blank|NotDef)", re.IGNORECASE)
# The names below only rank the fonts that have the characters.
_SANS = re.compile(r"Sans|Gothic|Hei|Meiryo|PingFang", re.IGNORECASE)
_JAPANESE = re.compile(r"JP\b|Gothic|Mincho|Meiryo|Hiragino Sans$")
_CHINESE = re.compile(r"\b(SC|CN|GB)\b|Hei|Song|SimSun")

_found_families = {_LATIN_FAMILY: None}
"""The families that have been needed so far, which between them draw all `drawable` text."""


class _Fonts(NamedTuple):
    families: tuple[str, ...]
    """Each character is drawn in the first of these that has it."""
    missing: frozenset[str]
    """The characters that no installed font has."""


def drawable(text: str) -> str:
    """`text` with an escape for each character that every installed font would draw as a box."""
    missing = _fonts_for(text).missing
    return "".join(
        char.encode("unicode_escape").decode() if char in missing else char for char in text
    )


def literal_style() -> dict[str, Any]:
    """Text properties for `drawable` text, under which no $ is read as mathematics."""
    return {"fontfamily": list(_found_families), "parse_math": False, "usetex": False}


def wrapped(text: str, size: float, width: float) -> str:
    """Break `drawable` text of this font size into lines no wider than `width`, in points."""
    font = FontProperties(family=list(_fonts_for(text).families), size=size)
    lines = [text]
    while (longest := max(map(len, lines))) > 1:
        widest = max(
            text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
            for line in lines
        )
        if widest <= width:
            break
        lines = textwrap.wrap(text, max(1, int(longest * width / widest)), break_on_hyphens=False)
    return "\n".join(lines)


def choose_fonts(texts: Iterable[Text]) -> None:
    """Give each text in `literal_style` its own fonts, so that it isn't drawn in another's."""
    for text in texts:
        if not text.get_parse_math():
            families = _fonts_for(text.get_text().replace("\n", "")).families
            text.set_fontfamily(families)
            if not all(map(_is_truetype, families[1:])):
                # Matplotlib would embed the font in a PDF as TrueType, which makes the file
                # invalid. Any path effect has it draw the outlines instead.
                text.set_path_effects([patheffects.Normal()])


def lay_out(figure: Figure) -> None:
    """Fix where everything stands. This is most of the work, so it is done only once."""
    FigureCanvasAgg(figure)
    if engine := figure.get_layout_engine():
        choose_fonts(figure.findobj(Text))
        engine.execute(figure)
    figure.set_layout_engine(None)


def save_figure(figure: Figure, *paths: Path) -> None:
    lay_out(figure)
    for path in paths:
        # Type 42 embeds real fonts, which publishers require.
        with whole_file(path) as scratch, matplotlib.rc_context({"pdf.fonttype": 42}):
            figure.savefig(scratch, dpi=DPI)


@cache
def _fonts_for(text: str) -> _Fonts:
    """Only a text that DejaVu Sans can't draw starts a search of the other fonts."""
    latin = font_manager.get_font(font_manager.findfont(_LATIN_FAMILY))
    needed = {char for char in text if not latin.get_char_index(ord(char))}
    # Whatever a font has for a control or a private character, it isn't what the user meant.
    missing = {char for char in needed if unicodedata.category(char).startswith("C")}
    needed -= missing
    families = [_LATIN_FAMILY]
    while needed:
        entry, found = _best_font(needed, text)
        if entry is None:
            break
        if entry.weight != _REGULAR:
            # Otherwise matplotlib warns at each size that the family has no regular weight.
            fontManager.ttflist.append(replace(entry, weight=_REGULAR))
        families.append(entry.name)
        _found_families[entry.name] = None
        needed -= found
    return _Fonts(tuple(families), frozenset(missing | needed))


def _is_truetype(family: str) -> bool:
    """A font with PostScript outlines, such as Noto Sans CJK, has version 0.5 of this table."""
    font = font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))
    table = font.get_sfnt_table("maxp")
    return table is not None and table["version"][0] >= 1


def _best_font(needed: set[str], text: str) -> tuple[FontEntry | None, set[str]]:
    """Find the font that has the most of these characters, and say which it has."""
    best: tuple[FontEntry | None, set[str]] = None, set()
    for entry in _candidates(text):
        with suppress(*_UNREADABLE):  # The font may have been removed since it was listed.
            font = FT2Font(entry.fname, face_index=entry.index)
            found = {char for char in needed if font.get_char_index(ord(char))}
            if found == needed:
                return entry, found
            if len(found) > len(best[1]):
                best = entry, found
    return best


def _candidates(text: str) -> Iterator[FontEntry]:
    """Give the plainest face of each family, with the families that suit `text` first."""
    _register_new_fonts()
    # Japanese and Chinese write some shared characters, such as 直, differently.
    is_japanese = text.encode("cp932", errors="ignore").decode("cp932") == text
    regional = _JAPANESE if is_japanese or re.search("[ぁ-ヿ]", text) else _CHINESE

    def rank(entry: FontEntry) -> tuple[object, ...]:
        weight = font_manager.weight_dict.get(str(entry.weight), entry.weight)
        return (
            entry.style != "normal",
            not _SANS.search(entry.name),
            not regional.search(entry.name),
            abs(int(weight) - _REGULAR),
            len(entry.name),
            entry.name,
        )

    seen = set()
    for entry in sorted(fontManager.ttflist, key=rank):
        if entry.name not in seen and not _PLACEHOLDERS.search(entry.name):
            seen.add(entry.name)
            yield entry


@cache
def _register_new_fonts() -> None:
    """Matplotlib lists the system's fonts once, and never notices one that is installed later."""
    known = {entry.fname for entry in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(*_UNREADABLE):
            fontManager.addfont(path)
