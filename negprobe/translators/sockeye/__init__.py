"""Sockeye 2 and 3, run as child processes."""
