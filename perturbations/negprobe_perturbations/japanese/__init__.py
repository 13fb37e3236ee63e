"""Removing the negation of a Japanese sentence."""
