"""The paper's method on tables: naive Bayes fills the gaps, and C4.5 decides."""
