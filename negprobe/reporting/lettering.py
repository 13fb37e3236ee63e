"""Drawing users' text, such as a model's name, as the text that it is."""

from functools import cache
from typing import Any

from matplotlib import font_manager

_CJK_FAMILIES = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans", "Hiragino Sans", "PingFang SC"),
    *("Yu Gothic", "Microsoft YaHei", "IPAGothic", "WenQuanYi Zen Hei"),
)


def drawable(text: str) -> str:
    """`text` with an escape for each character that the fonts at hand would draw as a box."""
    return "".join(
        char if ord(char) in _glyphs() else char.encode("unicode_escape").decode() for char in text
    )


def literal_style() -> dict[str, Any]:
    """Text properties for `drawable` text: those fonts, and no $ read as mathematics."""
    return {"fontfamily": list(_families()), "parse_math": False, "usetex": False}


@cache
def _families() -> tuple[str, ...]:
    installed = set(font_manager.get_font_names())
    return ("DejaVu Sans", *(family for family in _CJK_FAMILIES if family in installed))


@cache
def _glyphs() -> frozenset[int]:
    fonts = (font_manager.get_font(font_manager.findfont(family)) for family in _families())
    return frozenset(code for font in fonts for code in font.get_charmap())
