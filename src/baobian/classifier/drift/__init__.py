"""Whether new comments are unlike those that a model was trained on."""
