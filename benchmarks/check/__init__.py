"""The measurements of docs/check.md."""
