"""`augment`: from a corpus to training pairs that teach negation."""

from pathlib import Path

from negprobe.wordlists import WordLists

RULES = WordLists(Path(__file__).with_name("rules.toml"), "lists")
