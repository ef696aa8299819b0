"""Reasons that a reader can check: rules in words that summarise any model, and whole words."""
