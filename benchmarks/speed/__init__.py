"""How fast a run is."""
