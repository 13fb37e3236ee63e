"""The default Japanese detector."""

from negprobe_detectors.japanese.detector import JapaneseDetector

__all__ = ["JapaneseDetector"]
