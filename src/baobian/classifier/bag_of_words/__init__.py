"""Puts the estimators of tables to work on text. See docs/algorithms.md."""
