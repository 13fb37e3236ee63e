"""Splits a line as the screening rules read it, and loads the word lists that they share."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from negprobe.languages.descriptions import built_in, described
from negprobe.wordlists import WordLists

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff"
KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
UNSPACED_RUN = re.compile(f"[{HAN}{KANA}]+")

# Python's \w leaves out the vowel signs of Hebrew, Arabic and the scripts of South Asia.
_VOWEL_SIGNS = "\u05b0-\u05bd\u064b-\u0652\u0900-\u0963\u0981-\u0eff\u102b-\u103e\u17b6-\u17d3"
_LETTER = rf"[^\W\d_{HAN}{KANA}]"
_WORD = re.compile(rf"{_LETTER}+(?:[{_VOWEL_SIGNS}]+{_LETTER}*)*")
# The lengths are bounded, and a match starts only where a word does, so that the time is linear.
_UNTRANSLATED = re.compile(
    r"""
      (?:https?://|www\.)[!-~]+                         # https://example.org/not-found
    | `[^`]{1,200}` | </?[a-z][^<>]{0,200}>             # `git push`, <a href="x">
    | \{[!-z]{1,60}\} | &[a-z]{2,6};                    # {name}, &amp;
    | %(?:\(\w{1,40}\))?[-+\#\d$.*]{0,12}(?:hh?|ll?|[zjt])?[a-zA-Z]\b  # %s, %2$s, %(n)d, %llu
    | [@\#]\w+ | (?<![!-~])--?[a-z][\w-]*               # @tom, #news, --force
    | (?<!\w)\w{1,60}(?:[_@\\]\w+|\.[a-z]{2,}\b|\(\))+  # max_size, tom@example.org, main()
    | (?<![!-~])[~.]?/[!-~]+                            # /usr/bin
    """,
    re.ASCII | re.VERBOSE,
)
_MAY_BE_UNTRANSLATED = re.compile(r"[/`<{%&@#_\\(]|\.\w|(?<!\w)-")
_QUOTED = re.compile(r"[(「『《“\"][^()「」『』《》“”\"]{1,80}[)」』》”\"]")
_SENTENCE_END = re.compile(r"[.?!。][\s\"'”“’»」』)]{0,4}$")


@dataclass(frozen=True, slots=True, eq=False)
class Text:
    """A text is one line, with the parts of it that the rules look at."""

    written: str
    """This is the line as it was given."""
    whole: str
    """This is the line in Unicode's NFKC form."""
    prose: str
    """The prose lacks addresses, tags and code, which a translation leaves as they are."""
    words: list[str]
    """These are the words of the prose, in scripts that put spaces between words."""
    vocabulary: frozenset[str]
    """The vocabulary has each word once, in lower case."""
    unspaced: str
    """These are the Chinese characters and kana of the prose."""

    @classmethod
    def of(cls, line: str) -> "Text":
        whole = unicodedata.normalize("NFKC", line).strip()
        prose = _UNTRANSLATED.sub(" ", whole) if _MAY_BE_UNTRANSLATED.search(whole) else whole
        words = _WORD.findall(prose)
        unspaced = "" if prose.isascii() else "".join(UNSPACED_RUN.findall(prose))
        return cls(line, whole, prose, words, frozenset(map(str.lower, words)), unspaced)

    @property
    def is_sentence(self) -> bool:
        """Tell whether the line ends as a sentence does, which names, headings and code do not."""
        return bool(_SENTENCE_END.search(self.whole[-5:]))

    def without_quotations(self) -> "Text":
        """Leave out what is in quotation marks or brackets, which may be in any language."""
        return Text.of(_QUOTED.sub(" ", self.prose))


word_list = WordLists(Path(__file__).with_name("words.toml")).listed
_SCRIPTS = WordLists(Path(__file__).with_name("scripts.toml"))


def is_common_english(word: str) -> bool:
    return word.lower() in word_list("english")


def script_of(language: str) -> str:
    """Name the scripts in the language's file, or else its usual ones. Unknown, they are empty."""
    return described(language).script or usual_script(language)


@cache
def usual_script(language: str) -> str:
    """Name the scripts that negprobe knows the language by, whatever a user's file says."""
    listed = (script for script in _SCRIPTS.entries if language in _SCRIPTS.listed(script))
    return built_in(language).script or " ".join(listed)
