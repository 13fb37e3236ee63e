"""Users' files become sentences (`inputs`) or sentence pairs (`parallel`) here."""
