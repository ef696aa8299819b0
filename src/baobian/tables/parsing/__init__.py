"""Values as people type them: dates, labels, ratings and cells."""
