"""The word lists of words.toml."""

from pathlib import Path

from negprobe_perturbations.wordlists import WordLists

_WORDS = WordLists(Path(__file__).parent)
listed, table = _WORDS.listed, _WORDS.table
