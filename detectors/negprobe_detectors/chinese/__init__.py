"""Negation in Mandarin Chinese, in simplified or traditional script."""

from negprobe_detectors.chinese.detector import ChineseDetector

__all__ = ["ChineseDetector"]
