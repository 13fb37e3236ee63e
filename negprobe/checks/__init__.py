"""A check: its items, what became of each, and its record, saved, gated and compared."""
