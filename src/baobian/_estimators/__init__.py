"""What the estimators of tables share."""
