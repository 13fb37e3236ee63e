"""Fonts are found by their glyphs. The fonts here are made on the spot, and have no known name."""

import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure

from negprobe import drawing


def write_font(path, characters, weight=400):
    is_truetype = path.suffix == ".ttf"
    pen = TTGlyphPen(None) if is_truetype else T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    pen.lineTo((900, 0))
    pen.lineTo((450, 800))
    pen.closePath()
    font = FontBuilder(1000, isTTF=is_truetype)
    glyphs = dict.fromkeys(
        [".notdef", "shape"], pen.glyph() if is_truetype else pen.getCharString()
    )
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(char): "shape" for char in characters})
    if is_truetype:
        font.setupGlyf(glyphs)
    else:
        font.setupCFF("Made", {}, glyphs, {})
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Plain", "psName": "Made"})
    font.setupOS2(usWeightClass=weight)
    font.setupPost()
    font.save(path)


@pytest.fixture
def font_folder(tmp_path, monkeypatch):
    """Stands for the system's fonts. Matplotlib's cache lists only those that it comes with."""
    manager = font_manager.fontManager
    bundled = [entry for entry in manager.ttflist if "mpl-data" in entry.fname]
    monkeypatch.setattr(manager, "ttflist", bundled)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: map(str, tmp_path.glob("*.?tf")))
    monkeypatch.setattr(drawing, "_found_families", {"DejaVu Sans": None})
    caches = [drawing._fonts_for, drawing._register_new_fonts, manager._findfont_cached]
    for cache in caches:
        cache.cache_clear()
    yield tmp_path
    for cache in caches:
        cache.cache_clear()


def test_a_newly_installed_font_of_any_name_draws_a_label(font_folder, caplog):
    write_font(font_folder / "Kana Only.ttf", "の")
    write_font(font_folder / "Obscure.ttf", "提案の手法", weight=500)
    (font_folder / "broken.ttf").write_bytes(b"no font")
    figure = Figure(layout="constrained")
    title = figure.subplots().set_title(
        drawing.drawable("提案の手法 v2"), **drawing.literal_style()
    )
    with warnings.catch_warnings(action="error"):
        drawing.save_figure(figure, font_folder / "a.png", font_folder / "a.pdf")
    assert title.get_text() == "提案の手法 v2"
    assert title.get_fontfamily() == ["DejaVu Sans", "Obscure"]
    assert "findfont" not in caplog.text


def test_japanese_and_chinese_each_get_the_font_for_their_language(font_folder):
    for name in ["Made HK", "Made JP", "Made SC"]:
        write_font(font_folder / f"{name}.ttf", "直す译")
    figure = Figure()
    texts = [figure.text(0, 0, text, **drawing.literal_style()) for text in ["直す", "直译"]]
    drawing.choose_fonts(texts)
    assert [text.get_fontfamily()[1:] for text in texts] == [["Made JP"], ["Made SC"]]


def test_a_character_that_no_font_has_is_spelled_out(font_folder):
    write_font(font_folder / "Kana Only.ttf", "の")
    assert drawing.drawable("の法\x1b") == r"の\u6cd5\x1b"


def test_latin_text_starts_no_search_for_fonts(font_folder):
    write_font(font_folder / "Unused.ttf", "の")
    assert drawing.drawable("Système − β ↑") == "Système − β ↑"
    assert "Unused" not in font_manager.get_font_names()


@pytest.mark.parametrize(("file", "is_embedded"), [("Made.ttf", True), ("Made.otf", False)])
def test_a_pdf_embeds_only_the_fonts_that_it_can_declare_rightly(font_folder, file, is_embedded):
    write_font(font_folder / file, "の")
    figure = Figure(layout="constrained")
    figure.subplots().set_title(drawing.drawable("の"), **drawing.literal_style())
    drawing.save_figure(figure, font_folder / "a.pdf")
    assert (b"+Made" in (font_folder / "a.pdf").read_bytes()) == is_embedded
