"""Keeping the sentences of checks out of the training data."""

import itertools
import re
import unicodedata
from collections.abc import Iterable

_APOSTROPHES = re.compile("['’‘ʼ`´]")
_IRREGULAR = {"cant": "can", "cannot": "can", "wont": "will", "shant": "shall"}
_CONTRACTED = re.compile(
    r"\b(?:(cant|cannot|wont|shant)|(is|are|was|were|do|does|did|has|have|had|could|would|should"
    r"|must|might|need|ought)nt)\b"
)
# "He's" is "he is" or "he has", so it is the long forms that are made short.
_SHORT = {
    **{"is": "s", "has": "s", "us": "s", "would": "d", "had": "d", "will": "ll", "shall": "ll"},
    **{"am": "m", "are": "re", "have": "ve", "not": ""},
}
_BOUNDARY = re.compile(r'[.!?;:,"“”()。！？；：，、「」—–…]+| - ')


class Exclusion:
    """Sentences that must not be trained on, however they are cased, punctuated or contracted."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._keys = {_key(sentence) for sentence in sentences} - {_key("")}

    def bars(self, text: str) -> bool:
        """Say whether the text is one of the sentences, or has one between punctuation marks."""
        pieces = [_key(piece) for piece in _BOUNDARY.split(text)]
        for start, end in itertools.combinations(range(len(pieces) + 1), 2):
            letters, nots = zip(*pieces[start:end], strict=True)
            if ("".join(letters), sum(nots)) in self._keys:
                return True
        return False


def _key(text: str) -> tuple[str, int]:
    """Give the letters, and apart from them the count of "not", which moves in "didn't he"."""
    plain = unicodedata.normalize("NFKC", _APOSTROPHES.sub("", text)).casefold()
    plain = _CONTRACTED.sub(lambda word: f"{word[2] or _IRREGULAR[word[1]]} not", plain)
    words = re.findall(r"[^\W_]+", plain)
    return "".join(_SHORT.get(word, word) for word in words), words.count("not")
