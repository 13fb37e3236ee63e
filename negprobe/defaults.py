"""Defaults and limits that the Python API, the command line and the plugins share."""

BEAM = 4
CUES = "contractions"
TIMEOUT = 600
NPIS = ("neither", "either", "nor", "yet", "ever", "anything", "anymore", "at all")


# A sentence's shuffled variants grow with the square of its length.
MAX_WORDS = 250


MAX_CHARACTERS = 5_000
AUGMENTED_PAIRS = 50_000
AUGMENTED_DIRECTIONS = ("en-ja", "ja-en", "en-zh", "zh-en")
