"""Plumbing that knows nothing of comments: kernels, files, folds and progress."""
