"""Which estimator each algorithm puts to work on text, and with which defaults.

The defaults were chosen on folds of the takeaway corpus's training rows. Words, which
read better in rules, give way to characters only where those gained half a point.
"""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from baobian import bayes, linear, trees
from baobian.classifier.bag_of_words.features import Features
from baobian.classifier.bag_of_words.imputed import ImputedPipeline
from baobian.classifier.bag_of_words.model import TermPipeline

_FEATURES = [setting.name for setting in fields(Features)]
# A text model's decision is its operating point's, so its costs are `baobian tune --cost`'s.
_NOT_SETTINGS = {"terms", "random_state", "costs"}


@dataclass(frozen=True)
class Recipe:
    kind: type
    features: Features
    parameters: dict[str, Any] = field(default_factory=dict)  # where they differ from a table's

    @property
    def settings(self) -> list[str]:
        names = dict.fromkeys([*_FEATURES, *inspect.signature(self.kind).parameters])
        return [name for name in names if name not in _NOT_SETTINGS]

    def build(self, settings: Mapping[str, Any], random_state: int) -> TermPipeline:
        parameters = self.parameters | dict(settings)
        chosen = {name: parameters.pop(name) for name in _FEATURES if name in parameters}
        features = replace(self.features, **chosen)
        if "random_state" in inspect.signature(self.kind).parameters:
            parameters["random_state"] = random_state
        if self.kind is ImputedPipeline:  # whose Bayes reads the terms that its tree leaves out
            every_term = replace(features, max_terms=None).terms()
            return ImputedPipeline(every_term, features.max_terms, **parameters)
        return TermPipeline(features.terms(), self.kind(**parameters))


_WORDS = Features(weighting="presence", max_terms=500)
_CHARACTERS = replace(_WORDS, tokens="characters")
_LINEAR = Features("characters", weighting="tfidf", max_terms=100_000)

RECIPES = {
    "imputed-c45": Recipe(ImputedPipeline, Features(weighting="tfidf", max_terms=500)),
    "nb": Recipe(bayes.MultinomialBayesClassifier, Features()),
    "complement-nb": Recipe(bayes.ComplementBayesClassifier, Features()),
    "selective-nb": Recipe(bayes.SelectiveBayesClassifier, _WORDS),
    "decorrelated-nb": Recipe(bayes.DecorrelatedBayesClassifier, _WORDS),
    "boosted-nb": Recipe(bayes.BoostedBayesClassifier, _CHARACTERS),
    "tan": Recipe(bayes.TANClassifier, _WORDS),
    "kdb": Recipe(bayes.KDBClassifier, _CHARACTERS),
    "ban": Recipe(bayes.BANClassifier, _WORDS),
    "nbtree": Recipe(trees.NBTreeClassifier, replace(_CHARACTERS, max_terms=1000)),
    "id3": Recipe(trees.ID3Classifier, _WORDS),
    "c45": Recipe(trees.C45Classifier, _WORDS),
    "c50": Recipe(trees.C50Classifier, _CHARACTERS, {"trials": 10}),
    "cart": Recipe(trees.CARTClassifier, _WORDS),
    "svm": Recipe(linear.SVMClassifier, _LINEAR, {"C": 0.5}),
    "logistic": Recipe(linear.LogisticClassifier, _LINEAR, {"C": 10.0}),
}
