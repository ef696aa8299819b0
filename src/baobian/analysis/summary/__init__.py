"""The figures and examples that every report shows."""
