"""The parts of the one reader; `negprobe.inputs` and `negprobe.parallel` put them together."""
