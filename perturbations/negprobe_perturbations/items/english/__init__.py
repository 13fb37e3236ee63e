"""Items from English sentences."""

from negprobe_perturbations.items.english.maker import EnglishItems

__all__ = ["EnglishItems"]
