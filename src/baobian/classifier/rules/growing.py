"""Growing a decision list that imitates a model, from the paths of C4.5 trees.

As in PART (Frank and Witten 1998), each tree is grown on the rows that the list so far leaves
unexplained. Its paths lose their "does not contain" tests, whose work the list's order does: the
rule for 不好吃 stands above that for 好吃.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from baobian._estimators.columns import Schema
from baobian._estimators.estimator import Dataset
from baobian.classifier.rules.cues import Cue
from baobian.classifier.rules.rule_list import meets
from baobian.trees.c45 import C45Classifier
from baobian.trees.conditions import Condition, Premise
from baobian.trees.tree import Tree

_TREES = 2
_MOST_CONDITIONS = 3
_CLEAR_MAJORITY = 0.9
_PRICE, _PRICE_PER_ROOT_ROW = 0.5, 0.015  # the credit that each condition must earn
_PRICE_OF_A_PLACE = 0.1  # in conditions, so that the rules that earn most stay at the top


@dataclass(frozen=True, eq=False)
class _Candidate:
    premise: Premise
    label: int
    rows: np.ndarray


def grow_rules(
    cues: Sequence[Cue],
    columns: list[np.ndarray],
    answers: np.ndarray,
    phrases: Sequence[Collection[str]],
    most_rules: int,
) -> list[tuple[Premise, int]]:
    """Return at most `most_rules` premises in order, each with its class. The last is empty.

    A rule that names any phrase names one of the `phrases` of its own class.
    """
    chosen = _DecisionList(answers)
    if not cues:
        return chosen.rules()
    cells = sparse.csr_array(np.array(columns).T).astype(np.float64)
    labels = np.arange(answers.max() + 1)
    data = Dataset(cells, answers, np.ones(len(answers)), Schema(len(cues), {}), labels)
    candidates: dict[tuple[frozenset[Condition], int], _Candidate] = {}
    for n_trees in range(1, _TREES + 1):
        if not len(unexplained := chosen.unexplained()):
            break
        grower = C45Classifier(prune=False, collapse=False, max_leaves=2 * most_rules)
        for premise, label in _shortened(grower.fit_coded(data.take(unexplained)).tree_, cues):
            named = {cues[t.column].subject for t in premise if cues[t.column].kind == "contains"}
            if named and named.isdisjoint(phrases[label]):
                continue
            if (key := (frozenset(premise), label)) not in candidates:
                rows = np.flatnonzero(meets(premise, columns, len(answers)))
                candidates[key] = _Candidate(premise, label, rows)
        chosen.extend(list(candidates.values()), (most_rules - 1) * n_trees // _TREES)
    return chosen.rules()


def _shortened(tree: Tree, cues: Sequence[Cue]) -> Iterator[tuple[Premise, int]]:
    """Yield each test that a comment can be seen to pass, alone and with a few above it."""
    paths: dict[int, Premise] = {0: ()}
    for node in range(1, len(tree)):
        test, above = tree.condition(node), paths[tree.parents[node]]
        if cues[test.column].is_yes_or_no and test.high < 1:
            paths[node] = above
            continue
        for earlier in above:
            test = test & earlier if earlier.column == test.column else test
        above = tuple(earlier for earlier in above if earlier.column != test.column)
        paths[node] = (*above, test)
        for size in range(_MOST_CONDITIONS):
            for others in combinations(above[-_MOST_CONDITIONS:], size):
                yield (*others, test), int(tree.class_counts[node].argmax())


class _DecisionList:
    """A row earns 1 if its first rule gives the model's answer, and loses 1 if it does not.

    A row left to the last rule loses nothing. Unless one class has a clear majority it also earns
    less, so that both praise and complaints get rules, while ordinary mail needs none.
    """

    def __init__(self, answers: np.ndarray) -> None:
        self.answers = answers
        self.price = _PRICE + _PRICE_PER_ROOT_ROW * np.sqrt(len(answers))
        self.fewest_rows = 1 + np.cbrt(len(answers)) / 8  # 2 of ten rows, 4 of 8,000
        self.default_credit = min(1, np.bincount(answers).max() / len(answers) / _CLEAR_MAJORITY)
        self.chosen: list[_Candidate] = []

    def rules(self) -> list[tuple[Premise, int]]:
        default = self._commonest(self._first(self.chosen) == len(self.chosen))
        return [*((rule.premise, rule.label) for rule in self.chosen), ((), default)]

    def unexplained(self) -> np.ndarray:
        """Return the rows that only the last rule fits, or whose rule gives another answer."""
        is_left = self._first(self.chosen) == len(self.chosen)
        return np.flatnonzero(is_left | (self._credit(self.chosen) < 0))

    def extend(self, candidates: list[_Candidate], size: int) -> None:
        """Keep inserting the candidate that earns most, at the place where it earns most."""
        if not candidates:
            return
        sizes = [len(candidate.rows) for candidate in candidates]
        owners = np.repeat(np.arange(len(candidates)), sizes)
        rows = np.concatenate([candidate.rows for candidate in candidates])
        labels = np.repeat([candidate.label for candidate in candidates], sizes)
        earned = np.where(self.answers[rows] == labels, 1.0, -1.0)
        prices = self.price * np.array([len(candidate.premise) for candidate in candidates])
        for _ in range(2 * size):
            if len(self.chosen) >= size:
                break
            # At each place a candidate takes its rows from the rule there and all below it.
            n_places = len(self.chosen) + 1
            from_last = n_places - 1 - self._first(self.chosen)
            cells = owners * n_places + from_last[rows]
            changes = earned - self._credit(self.chosen)[rows]
            gains = np.bincount(cells, changes, len(candidates) * n_places).reshape(-1, n_places)
            gains = gains.cumsum(axis=1) - prices[:, None]
            merits = gains - _PRICE_OF_A_PLACE * self.price * np.arange(n_places)
            best, climbed = divmod(int(np.where(gains > 0, merits, -np.inf).argmax()), n_places)
            if gains[best, climbed] <= 0:
                break
            self.chosen.insert(len(self.chosen) - climbed, candidates[best])
            prices[best] = np.inf
            if len(self.chosen) == size:
                self._thin()
        self._thin()

    def _thin(self) -> None:
        """Drop the rules that others have made needless, or have left next to no rows."""
        total = self._credit(self.chosen).sum()
        n_rows = np.bincount(self._first(self.chosen), minlength=len(self.chosen) + 1)
        for rule, own in reversed(list(zip(self.chosen, n_rows[:-1], strict=True))):
            others = [other for other in self.chosen if other is not rule]
            without = self._credit(others).sum()
            if own < self.fewest_rows or total - without <= self.price * len(rule.premise):
                self.chosen, total = others, without

    def _first(self, rules: list[_Candidate]) -> np.ndarray:
        first = np.full(len(self.answers), len(rules))
        for number in reversed(range(len(rules))):
            first[rules[number].rows] = number
        return first

    def _credit(self, rules: list[_Candidate]) -> np.ndarray:
        first = self._first(rules)
        is_left = first == len(rules)
        labels = np.array([*(rule.label for rule in rules), self._commonest(is_left)])
        agrees = labels[first] == self.answers
        return np.where(is_left, self.default_credit * agrees, 2.0 * agrees - 1)

    def _commonest(self, rows: np.ndarray) -> int:
        return int(np.bincount(self.answers[rows] if rows.any() else self.answers).argmax())
