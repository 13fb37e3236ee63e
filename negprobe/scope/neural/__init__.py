"""The trained tagger of Zhang et al. (2021). Nothing else in `negprobe.scope` imports torch."""
