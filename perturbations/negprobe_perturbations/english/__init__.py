"""Finding, expanding and taking out the negation cues of English sentences."""
