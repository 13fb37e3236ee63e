"""Moving and removing the negation of a Chinese sentence."""
