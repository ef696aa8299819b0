"""Training the clause model: labelled examples, a BERT teacher, and the student that ships."""
