"""Removing the negation of a Japanese sentence."""

from pathlib import Path

from negprobe.wordlists import WordLists

_LISTS = WordLists(Path(__file__).with_name("words.toml"), "lists")
listed, table = _LISTS.listed, _LISTS.table
