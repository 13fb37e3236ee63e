"""Finds the negative morphemes of a sentence."""

from negprobe.protocols import Cue, Detection
from negprobe_detectors.japanese.mecab import tokenize


class JapaneseDetector:
    def detect(self, text: str) -> Detection:
        cues = tuple(
            Cue(text[start:end], start, end, "clausal")
            for word, start, end in tokenize(text)
            if word.lemma in ("ない", "無い", "ず", "まい", "無し")
        )
        return Detection(cues, len(cues))
