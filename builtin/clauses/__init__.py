"""Training the clause model: its examples, a BERT teacher, and the student that ships."""
