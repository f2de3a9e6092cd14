"""The commands under `perilune manage`, `perilune award` and `perilune benchmark`."""
