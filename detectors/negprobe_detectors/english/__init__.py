"""English negation cues: words and phrases by rule, affixes by morphology."""

from negprobe_detectors.english.detector import EnglishDetector

__all__ = ["EnglishDetector"]
