"""What every algorithm must offer, and how its probabilities become a decision."""
