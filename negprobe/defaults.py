"""Defaults that the Python API and the command line share."""

BEAM = 4
CUES = "contractions"
TIMEOUT = 600
NPIS = ("neither", "either", "nor", "yet", "ever", "anything", "anymore", "at all")
