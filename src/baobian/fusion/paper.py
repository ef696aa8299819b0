"""The paper's fusion of Bayes and C4.5 lives in `baobian.impute`, and is exported here too."""

from baobian.impute import ImputedTreeClassifier, NaiveBayesImputer

__all__ = ["ImputedTreeClassifier", "NaiveBayesImputer"]
