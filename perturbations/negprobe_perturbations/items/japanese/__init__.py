"""Items from Japanese sentences."""

from negprobe_perturbations.items.japanese.maker import JapaneseItems

__all__ = ["JapaneseItems"]
