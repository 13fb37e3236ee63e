"""Keeping translations, so that none is made twice or lost."""
