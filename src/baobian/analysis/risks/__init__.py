"""What a person must see today."""
