"""The measurements of docs/polarity-items.md."""
