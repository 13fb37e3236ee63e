"""Choosing, fetching and running translation models."""
