"""What each clause and each comment says."""
