"""Negation scope resolution."""
