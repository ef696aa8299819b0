from .paper import (
    ImputedTreeClassifier as ImputedTreeClassifier,
    NaiveBayesImputer as NaiveBayesImputer,
)
