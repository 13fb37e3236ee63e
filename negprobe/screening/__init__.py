"""Recognises output that is no translation, which docs/unusable.md describes."""

from negprobe.screening.screen import Screen, screened

__all__ = ["Screen", "screened"]
