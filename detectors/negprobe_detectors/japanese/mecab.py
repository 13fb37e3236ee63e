"""Words with character offsets, from MeCab and unidic-lite."""

import re
import shlex
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import fugashi
import unidic_lite

# NUL ends MeCab's input, surrogates have no UTF-8, and tabs and newlines delimit its output.
_UNPARSABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")
# MeCab crashes the process on very long input. Cut it at punctuation where there is any.
_PIECE = re.compile(r".{1,2000}\Z|.{1,2000}[。、!?！？ ]|.{1,2000}", re.DOTALL)
_E_STEM = re.compile("[エケゲセゼテデネヘベメレ]ル$")


class Word(NamedTuple):
    surface: str
    lemma: str
    pos: str
    """UniDic's levels joined by hyphens: 助詞-終助詞."""
    form: str
    """The inflected form, such as 終止形-一般, or `*`."""
    potential: bool = False
    """Whether this is a verb like 話せる, which UniDic files under 話す."""
    conjugation: str = "*"
    """The inflection class, such as 五段-ラ行, or `*`."""


def tokenize(text: str) -> Iterator[tuple[Word, int, int]]:
    """Each word with its start and end."""
    text = _UNPARSABLE.sub(" ", text)
    for piece in _PIECE.finditer(text):
        end = piece.start()
        # Text output, unlike fugashi's nodes, is not overwritten by the next parse.
        for line in _tagger().parse(piece.group()).split("\n")[:-1]:
            word = _read_word(line)
            start = text.index(word.surface, end)
            end = start + len(word.surface)
            yield word, start, end


@cache
def _tagger() -> Any:
    # Named outright, because fugashi prefers the full UniDic when that is installed.
    folder = Path(unidic_lite.DICDIR)
    line = r"%m\t%H\n"
    options = ["-r", str(folder / "mecabrc"), "-d", str(folder), "-O", "", "-F", line, "-U", line]
    return fugashi.GenericTagger(shlex.join(options))


@lru_cache(maxsize=50_000)
def _read_word(line: str) -> Word:
    surface, _, features = line.partition("\t")
    fields = features.split(",", 8)
    # Unknown words have no lemma, and homographs carry a gloss: なり-断定.
    lemma = fields[7].partition("-")[0] if len(fields) > 7 else surface
    pos = "-".join(level for level in fields[:3] if level != "*")
    potential = fields[4].startswith("下一段") and not _E_STEM.search(fields[6])
    return Word(surface, lemma, pos, fields[5], potential, fields[4])
