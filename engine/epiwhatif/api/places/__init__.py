"""Many places at once: their populations, their forecasts and their sums."""
