"""Negation in Mandarin Chinese, in simplified or traditional script."""

from .detector import ChineseDetector

__all__ = ["ChineseDetector"]
