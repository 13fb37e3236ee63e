"""From translations to rows, and from rows to rates."""
