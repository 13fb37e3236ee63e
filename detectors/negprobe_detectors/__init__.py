"""The built-in negation detectors, one module or package a language."""

from pathlib import Path

DATA = Path(__file__).with_name("data")
"""The folder of the detectors' word lists and rules."""
