"""Detectors against public gold data: one module a data set or language."""
