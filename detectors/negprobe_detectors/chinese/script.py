"""One spelling for a sentence, whatever its script and spacing."""

import re
from collections.abc import Sequence
from functools import cache

from opencc import OpenCC

# Spacing is dropped because systems emit words, characters or plain text. Line breaks stay, as
# they end a clause. NUL and lone surrogates can't be handed to OpenCC or the segmenter.
_KEPT = re.compile(r"[\n\r]|[^\s\x00\u200b-\u200d\u2060\ufeff\ud800-\udfff]")
# Spellings of Taiwan and Hong Kong that OpenCC's t2s leaves, and ASCII punctuation.
_VARIANTS = str.maketrans("著妳牠祂麽,?!;:\n\r", "着你它他么，？！；：。。")


def fold(text: str) -> tuple[str, Sequence[int]]:
    """Simplified text without spaces, and the position in `text` of each of its characters."""
    kept = "".join(_KEPT.findall(text))
    origins: Sequence[int] = range(len(text))
    if len(kept) < len(text):
        origins = [match.start() for match in _KEPT.finditer(text)]
    simplified: str = _converter().convert(kept)
    if len(simplified) != len(kept):
        raise RuntimeError(f"OpenCC changed the length of {text!r}, so its cues can't be located")
    return simplified.translate(_VARIANTS), origins


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")
