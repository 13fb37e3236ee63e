"""The items of `check --input`, made by grammatical removal and insertion of a negation."""
