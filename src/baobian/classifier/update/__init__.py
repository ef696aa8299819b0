"""Teaching a fitted model more rows, as one correction to its log-probabilities."""
