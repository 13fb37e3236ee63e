"""Respells a text as MeCab's dictionary expects it, and keeps each character's place."""

import re
import unicodedata
from collections.abc import Sequence

# A kana with a separate voicing mark, or any other character.
_CHARACTER = re.compile(".[\u3099\u309a]?", re.DOTALL)
# Tokenized output (行 か な い) has spaces where MeCab must be free to join.
_INNER_SPACE = re.compile("(?<=[ぁ-ヿ一-鿿]) (?=[ぁ-ヿ一-鿿])")
_TOKENIZED = re.compile("[ぁ-ヿ一-鿿] [ぁ-ヿ一-鿿]{1,3} [ぁ-ヿ一-鿿。]|[\u3099\u309a]")

_LONG = "ー〜～~"
# Each group draws out a vowel of a negative ending: 知らな〜い, できませぇん, だーめ. In
# きれいだなぁいつも the い starts another word.
_DRAWN_OUT = re.compile(
    f"[なナ]([{_LONG}ぁあァ]{{1,9}})(?=[いイ](?:(?![ぁ-ゖァ-ヺ])|[よねのでわんぞっぃヨ]|もん|から|けど)|かった)"
    f"|[まマ]([{_LONG}ぁァ]{{0,9}})[せセ]([{_LONG}ぇえェ]{{0,9}})(?=[んン])(?<![まマ][せセ])"
    f"|ま([{_LONG}ぁ]{{1,9}})(?=せん)|[だダ]([{_LONG}ぁァ]{{1,9}})(?=[めメ](?![ァ-ー]))"
)
_KATAKANA = re.compile("[ァ-ヶ]+")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
# A negative ending in katakana, told from a loanword by what follows: ワカリマセン, デキナイヨ and
# 知ラヌ, but not シネマセンター, ナイフ, チェンナイ or シナイ半島.
_KATAKANA_ENDING = re.compile(
    "(?:マセン|(?<=ま)セン|マ(?=せん)|マセ(?=ん))(?![タチスサトシ])|ナカッタ|ナケレバ|ナクテ"
    "|(?<![ンー])ナイ(?=[ヨネワゾノデカナ]{0,2}(?![ァ-ー一-鿿])|デ[スシク]|カラ|ノ[デニ]|ケド|ン[ダデ])"
    "|(?<=[一-鿿][ァ-ヶ])ナイ(?![ァ-ー])"
    "|(?<=[一-鿿])(?<![一-鿿]{2})(?:[カガサタバマラワ][ズヌ]|[ウクグスツブムル]ナヨ?)(?![ァ-ー])"
)
_MAY_NEED_RESPELLING = re.compile(
    f"无|ナ[イカケクヨ]|ナ\\b|まセン|マ[せセ]|[なませだナマセダ][{_LONG}ぁぇァェ]|なあ[いか]|せえん|[一-鿿][ァ-ヶ][ズヌ]"
)


def respell(text: str) -> tuple[str, Sequence[int]]:
    """Give the plain text, and where each of its characters, and its end, came from."""
    offsets: Sequence[int] = range(len(text) + 1)
    if _TOKENIZED.search(text):
        spaces = {space.start() for space in _INNER_SPACE.finditer(text)}
        kept = [match for match in _CHARACTER.finditer(text) if match.start() not in spaces]
        offsets = [*(match.start() for match in kept), len(text)]
        text = "".join(unicodedata.normalize("NFC", match.group())[0] for match in kept)
    if not _MAY_NEED_RESPELLING.search(text):
        return text, offsets
    drawn_out = {
        at
        for match in _DRAWN_OUT.finditer(text)
        for group in range(1, _DRAWN_OUT.groups + 1)
        for at in range(*match.span(group))
    }
    if drawn_out:
        offsets = [offset for at, offset in enumerate(offsets) if at not in drawn_out]
        text = "".join(character for at, character in enumerate(text) if at not in drawn_out)
    # PDFs give the radical ⽆ for 無, and cleaning turns that into the Chinese 无.
    return _with_hiragana_endings(text).replace("无", "無"), offsets


def _with_hiragana_endings(text: str) -> str:
    """A whole run of katakana changes, so that スミマセン is still known for an apology."""
    endings = {ending.start() for ending in _KATAKANA_ENDING.finditer(text)}

    def respelled(run: re.Match[str]) -> str:
        return run[0] if endings.isdisjoint(range(*run.span())) else run[0].translate(_TO_HIRAGANA)

    return _KATAKANA.sub(respelled, text) if endings else text
