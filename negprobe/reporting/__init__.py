"""Showing a run: summary, figures and the HTML report."""
