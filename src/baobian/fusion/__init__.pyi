from .impute.imputed_tree import ImputedTreeClassifier as ImputedTreeClassifier
from .impute.imputer import NaiveBayesImputer as NaiveBayesImputer
