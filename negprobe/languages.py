"""Language codes, pairs, and the scripts that languages are written in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from negprobe.errors import NegprobeError

# Country codes that people type for the language.
_ALIASES = {"jp": "ja", "jap": "ja", "cn": "zh"}

_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
_KANA = "\u3041-\u30fa"
_LATIN = re.compile(f"^[^{_HAN}{_KANA}]*[A-Za-z][^{_HAN}{_KANA}]*$")
# Kana is what tells Japanese from Chinese.
_SCRIPTS = {
    "ja": re.compile(f"[{_KANA}]"),
    "zh": re.compile(f"^[^{_KANA}]*[{_HAN}][^{_KANA}]*$"),
    **dict.fromkeys(["en", "de", "fr", "ro"], _LATIN),
}


def language_code(name: str) -> str:
    code = name.strip().lower()
    return _ALIASES.get(code, code)


@dataclass(frozen=True)
class Pair:
    source: str
    target: str

    @classmethod
    def parse(cls, name: str) -> "Pair":
        match = re.fullmatch(r"([a-z]{2,3})[-_]([a-z]{2,3})", name.strip().lower())
        if not match:
            raise NegprobeError(f"unknown pair {name!r}; give two language codes, as in en-ja")
        return cls(language_code(match[1]), language_code(match[2]))

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


def written_in(texts: Iterable[str], language: str) -> bool:
    """False when most of `texts` are in a script that `language` doesn't use."""
    script = _SCRIPTS.get(language)
    if script is None:
        return True
    fits = [bool(script.search(text)) for text in texts]
    return 2 * sum(fits) >= len(fits)
