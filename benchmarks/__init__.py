"""Measurements of accuracy and speed on public data."""
