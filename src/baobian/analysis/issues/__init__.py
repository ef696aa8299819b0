"""Which opinions make the same point, and what to call it."""
