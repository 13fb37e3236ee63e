"""Training translation models from parallel text."""
