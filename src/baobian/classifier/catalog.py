"""The algorithms that `--algorithm` names. Importing this module loads none of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from baobian.errors import InputError

if TYPE_CHECKING:
    from baobian.base.algorithm import Learner
    from baobian.fusion.tagging import TagFusion

ALGORITHMS = {
    "fusion": "NB-SVM on character n-grams, stacked by a small C4.5 tree (the default)",
    "imputed-c45": "The paper's method: naive Bayes fills the gaps, then C4.5 decides",
    "nb": "Multinomial naive Bayes on word counts",
    "complement-nb": "Naive Bayes estimated from all other classes, for unbalanced data",
    "selective-nb": "Naive Bayes on terms picked for relevance and against redundancy",
    "decorrelated-nb": "Naive Bayes without the terms that another term implies",
    "boosted-nb": "AdaBoost over naive Bayes",
    "tan": "Tree-augmented naive Bayes: each term may depend on one other",
    "kdb": "k-dependence Bayes: each term may depend on k others",
    "ban": "Naive Bayes augmented with a learned acyclic graph",
    "nbtree": "A decision tree with naive Bayes in its leaves",
    "id3": "A decision tree by information gain, unpruned",
    "c45": "A decision tree by gain ratio, with pessimistic pruning",
    "c50": "C4.5 with value subsets, boosting, rule sets, winnowing and costs",
    "cart": "A binary decision tree by Gini impurity",
    "svm": "A linear support vector machine with calibrated probabilities",
    "logistic": "Logistic regression",
}


def build(name: str, settings: Mapping[str, Any] | None = None, random_state: int = 0) -> Learner:
    """Return the unfitted algorithm called `name`, which checks the values of its settings.

    >>> build("nb", {"depth": 3})  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    baobian.errors.InputError: nb has no setting 'depth'. Its settings are tokens, ..., alpha.
    """
    settings = _checked(settings, name, settings_of(name))
    if name == "fusion":
        from baobian.fusion.model import Fusion

        return Fusion(**settings, random_state=random_state)
    from baobian.classifier.bag_of_words.recipes import RECIPES

    return RECIPES[name].build(settings, random_state)


def build_tagger(settings: Mapping[str, Any] | None = None, random_state: int = 0) -> TagFusion:
    """Return the unfitted fusion for several labels a comment, which has no tree to set."""
    from baobian.fusion.tagging import TagFusion

    valid = [name for name in settings_of("fusion") if name != "max_leaves"]
    return TagFusion(**_checked(settings, "CommentTagger", valid), random_state=random_state)


def _checked(settings: Mapping[str, Any] | None, name: str, valid: list[str]) -> Mapping[str, Any]:
    settings = {} if settings is None else settings
    if not isinstance(settings, Mapping):
        raise InputError(f'settings must be a dict such as {{"alpha": 0.5}}, not {settings!r}.')
    for key in settings:
        if key not in valid:
            raise InputError.of("no_setting", algorithm=name, name=key, settings=list(valid))
    return settings


def settings_of(name: str) -> list[str]:
    """Return the names of an algorithm's settings."""
    if not isinstance(name, str) or name not in ALGORITHMS:
        raise InputError.of("no_algorithm", name=name, algorithms=list(ALGORITHMS))
    if name == "fusion":
        from baobian.fusion.model import Fusion

        return [
            field.name for field in fields(Fusion) if field.init and field.name != "random_state"
        ]
    from baobian.classifier.bag_of_words.recipes import RECIPES

    return RECIPES[name].settings
