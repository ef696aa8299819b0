"""Counts, intervals and tests against chance."""
