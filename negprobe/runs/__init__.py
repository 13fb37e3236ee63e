"""A run: its design, variants, rows and settings, and the record that is saved."""
