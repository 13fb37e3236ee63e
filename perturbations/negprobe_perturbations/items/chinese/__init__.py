"""Items from Chinese sentences."""

from negprobe_perturbations.items.chinese.maker import ChineseItems

__all__ = ["ChineseItems"]
