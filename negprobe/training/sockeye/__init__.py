"""Training with Sockeye 2 or 3."""
