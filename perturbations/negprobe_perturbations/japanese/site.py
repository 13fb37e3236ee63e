"""A cue's place among MeCab's words."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from negprobe.protocols import Cue
from negprobe_detectors.japanese.mecab import tokenize

_KANA = str.maketrans({"無": "な", "有": "あ", "在": "あ", "御": "ご", "座": "ざ"})


class Token(NamedTuple):
    surface: str
    lemma: str
    pos: str
    form: str
    potential: bool
    conjugation: str
    start: int
    end: int

    def is_a(self, *parts_of_speech: str) -> bool:
        return any(level in parts_of_speech for level in self.pos.split("-"))


@dataclass(frozen=True)
class Site:
    text: str
    cue: Cue
    before: tuple[Token, ...]
    inside: tuple[Token, ...]
    after: tuple[Token, ...]

    def back(self, steps: int = 1) -> Token:
        return self.before[-steps] if steps <= len(self.before) else _edge(0)

    def ahead(self, steps: int = 1) -> Token:
        return self.after[steps - 1] if steps <= len(self.after) else _edge(len(self.text))

    @property
    def ending(self) -> str:
        """The cue in kana: 無い is ない, and 有りません is ありません."""
        return self.cue.text.translate(_KANA)

    @property
    def rest(self) -> str:
        return self.text[self.cue.end :]


def locate(text: str, cue: Cue) -> Site:
    tokens = _tokens(text)
    return Site(
        text,
        cue,
        tuple(token for token in tokens if token.end <= cue.start),
        tuple(token for token in tokens if token.end > cue.start and token.start < cue.end),
        tuple(token for token in tokens if token.start >= cue.end),
    )


def _edge(position: int) -> Token:
    return Token("", "", "補助記号-句点", "*", False, "*", position, position)


# Each cue of a sentence asks for it in turn.
@lru_cache(maxsize=1)
def _tokens(text: str) -> tuple[Token, ...]:
    return tuple(Token(*word, start, end) for word, start, end in tokenize(text))
