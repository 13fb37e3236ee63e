"""Contrastive sets: a source, its correct translation, and wrong ones."""
