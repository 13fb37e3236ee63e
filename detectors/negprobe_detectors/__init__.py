"""The built-in negation detectors, one module or package a language."""
