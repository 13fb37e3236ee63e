"""Whether a model scores correct translations above wrong ones (Sennrich 2017)."""
