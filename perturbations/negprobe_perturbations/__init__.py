"""The built-in perturbations, one module each."""
