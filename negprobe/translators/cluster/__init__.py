"""Translating in several processes or machines, on Ray."""
