"""What all figures share: drawing users' text as the text that it is, and saving."""

from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from negprobe.files import whole_file

DPI = 200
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


def save_figure(figure: Figure, *paths: Path) -> None:
    """The layout is most of the work, and is done once for all the formats."""
    FigureCanvasAgg(figure)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    # A long model name makes the legend wider than the panels.
    legends = [legend.get_window_extent() for legend in figure.legends]
    box = figure.bbox.union([figure.bbox, *legends])
    wider = box.transformed(figure.dpi_scale_trans.inverted()).padded(0.05)
    for path in paths:
        # Type 42 embeds real fonts, which publishers require.
        with whole_file(path) as scratch, matplotlib.rc_context({"pdf.fonttype": 42}):
            figure.savefig(scratch, dpi=DPI, bbox_inches=wider)
