from .imputed_tree import ImputedTreeClassifier as ImputedTreeClassifier
from .imputer import NaiveBayesImputer as NaiveBayesImputer
