"""A tree's tests of terms, in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import floor, inf
from typing import Any, Literal

from baobian.classifier.bag_of_words.side import SideCoder
from baobian.explanation import Language, Rule
from baobian.text.terms import Weighting
from baobian.trees.base import TreeClassifier
from baobian.trees.conditions import Condition, Premise

_WORDS = {
    "contains": {"en": "contains {}", "zh": "含有“{}”"},
    "lacks": {"en": "does not contain {}", "zh": "不含“{}”"},
    "lacks all": {"en": "contains none of {}", "zh": "不含“{}”"},
    "comma": {"en": ", ", "zh": "”“"},
    "counts": {"en": "count of {}", "zh": "“{}”的出现次数"},
    "tfidf": {"en": "weight of {}", "zh": "“{}”的权重"},
    "expected": {"en": "expected weight of {}", "zh": "“{}”的期望权重"},
}


@dataclass(frozen=True)
class TermWording:
    """Words the rules of a tree whose columns are `terms`, then those of `side`."""

    terms: list[str]
    measure: Weighting | Literal["expected"]
    side: SideCoder | None
    lang: Language

    def rules(self, tree: TreeClassifier, labels: Sequence[Any]) -> list[Rule]:
        rules = zip(tree.rules(labels=labels, lang=self.lang), tree.premises(), strict=True)
        return [replace(rule, conditions=self.conditions(premise)) for rule, premise in rules]

    def conditions(self, premise: Premise) -> tuple[str, ...]:
        """A path through a tree of text is mostly terms that are absent, so those come as one."""
        absent = [self.terms[test.column] for test in premise if self._is_absence(test)]
        worded = [self._describe(test) for test in premise if not self._is_absence(test)]
        if absent:
            listed = self._say("comma").join(absent)
            worded.append(self._say("lacks all" if len(absent) > 1 else "lacks", listed))
        return tuple(worded)

    def _is_absence(self, test: Condition) -> bool:
        return test.column < len(self.terms) and self._is_zero(test.high)

    def _is_zero(self, threshold: float) -> bool:
        """Whether a threshold parts the comments that have a term from those that do not."""
        whole = self.measure in ("counts", "presence")
        return self.measure != "expected" and (0 <= threshold < 1 if whole else threshold == 0)

    def _describe(self, test: Condition) -> str:
        if self.side and test.column >= len(self.terms):
            schema, column = self.side.schema, test.column - len(self.terms)
            return test.describe(schema.name(column), schema.values.get(column, ()), self.lang)
        term = self.terms[test.column]
        if self._is_zero(test.low) and test.high == inf:
            return self._say("contains", term)
        rounded = replace(test, low=self._round(test.low), high=self._round(test.high))
        shown = rounded if rounded.low < rounded.high else test
        return shown.describe(self._say(self.measure, term), lang=self.lang)

    def _round(self, threshold: float) -> float:
        whole = self.measure == "counts" and abs(threshold) < inf
        return floor(threshold) if whole else float(f"{threshold:.3g}")

    def _say(self, key: str, *values: str) -> str:
        return _WORDS[key][self.lang].format(*values)
