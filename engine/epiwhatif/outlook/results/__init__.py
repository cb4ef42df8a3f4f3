"""From replayed worlds to the figures that are compared."""
