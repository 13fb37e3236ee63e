"""The rules of Trinh (2021), section 3.2, as published: their errors are part of the baseline."""

import re

from negprobe.protocols import Cue, Detection


class JapaneseRules:
    """The auxiliaries ない and なかっ, and the auxiliary ませ followed by the auxiliary ん."""

    def __init__(self) -> None:
        # Imported here so that ChineseRules does not load MeCab.
        from negprobe_detectors.japanese.mecab import tokenize

        self._tokenize = tokenize

    def detect(self, text: str) -> Detection:
        cues = []
        mase_start = None
        for word, start, end in self._tokenize(text):
            auxiliary = word.surface if word.pos == "助動詞" else None
            if auxiliary in ("ない", "なかっ"):
                cues.append(Cue(text[start:end], start, end, "clausal"))
            elif auxiliary == "ん" and mase_start is not None:
                cues.append(Cue(text[mase_start:end], mase_start, end, "clausal"))
            mase_start = start if auxiliary == "ませ" else None
        return Detection(tuple(cues), len(cues))


class ChineseRules:
    """Any of five characters, wherever it stands."""

    def detect(self, text: str) -> Detection:
        matches = re.finditer("[不没无非别]", text)
        cues = tuple(Cue(match.group(), match.start(), match.end(), "clausal") for match in matches)
        return Detection(cues, len(cues))
