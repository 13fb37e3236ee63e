"""How the polarity that the judge reads in a run agrees with the detectors'."""
