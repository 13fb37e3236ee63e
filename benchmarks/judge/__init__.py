"""The judge of `audit`, on lines that are known to be right or wrong."""
