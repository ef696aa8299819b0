"""The conditions of the fusion's tree, which models of format 1 show as their rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, inf
from typing import Any

from baobian.explanation import Language, Rule
from baobian.fusion.sources import Feature
from baobian.trees.conditions import Condition
from baobian.trees.tree import Tree

_FAINT, _CLEAR = 0.15, 0.4  # on the scale of an SVM's margin

_WORDS = {
    "en": {
        "wording": "the wording",
        "cues": "the balance of opinion words",
        "lowest": "the clause closest to {0}",
        "highest": "the clause closest to {1}",
        "first": "the first clause",
        "last": "the last clause",
        "side": "the value of {column}",
        "base model": "the starting model's verdict",
        "clearly": "{} is clearly {}",
        "leans": "{} leans {}",
        "not clearly": "{} is not clearly {}",
        "not": "{} does not suggest {}",
        "may be": "{} may be {}",
        "undecided": "{} is undecided",
        "length": ["at most {1} characters", "over {0} characters", "{2} to {1} characters"],
        "comment": "the comment has {}",
        "score": "{} ({})",
        "name": "score",
        "comma": ", ",
    },
    "zh": {
        "wording": "整体措辞",
        "cues": "褒贬词及其句式",
        "lowest": "最偏向“{0}”的分句",
        "highest": "最偏向“{1}”的分句",
        "first": "第一个分句",
        "last": "最后一个分句",
        "side": "“{column}”的取值",
        "base model": "起点模型的判断",
        "clearly": "{}明显指向“{}”",
        "leans": "{}偏向“{}”",
        "not clearly": "{}并不明显指向“{}”",
        "not": "{}不像“{}”",
        "may be": "{}可能是“{}”",
        "undecided": "{}倾向不明",
        "length": ["不超过 {1} 字", "超过 {0} 字", "有 {2} 到 {1} 字"],
        "comment": "评论{}",
        "score": "{}（{}）",
        "name": "得分",
        "comma": "、",
    },
}


@dataclass(frozen=True)
class RuleWording:
    labels: Sequence[Any]
    columns: list[tuple[int, Feature]]  # those of `ScoreLayout`
    side: Any  # the source of the side columns, if there are any
    lang: Language

    def rules(self, tree: Tree) -> list[Rule]:
        return [
            Rule(
                conditions=tuple(map(self._describe, premise)),
                label=self.labels[tree.probabilities[leaf].argmax()],
                support=float(tree.weights[leaf]),
                accuracy=float(tree.probabilities[leaf].max()),
                lang=self.lang,
            )
            for leaf, premise in tree.paths().items()
        ]

    def _describe(self, condition: Condition) -> str:
        words: dict[str, Any] = _WORDS[self.lang]
        low, high = condition.low, condition.high
        if condition.column == 0:
            form = words["length"][0 if low == -inf else 1 if high == inf else 2]
            over, most = (floor(bound) if abs(bound) < inf else 0 for bound in (low, high))
            return words["comment"].format(form.format(over, most, over + 1))

        output, feature = self.columns[condition.column - 1]
        subject = words[feature.subject].format(*self.labels, column=feature.side_column)
        verdict, label = _one_way(low, high), self.labels[output]
        if len(self.labels) == 2:
            verdict, label = self._two_way(low, high)

        detail = Condition(0, round(low, 2), round(high, 2)).describe(words["name"])
        if feature.side_column is not None:
            values = self.side.values_scoring(feature.side_column, output, low, high)
            detail = words["comma"].join([*values[:3], *["…"] * (len(values) > 3)]) or detail
        return words["score"].format(words[verdict].format(subject, label), detail)

    def _two_way(self, low: float, high: float) -> tuple[str, Any]:
        towards_second = low + high > 0
        near = low if towards_second else -high  # the bound nearer the other class
        label, other = self.labels[towards_second], self.labels[not towards_second]
        if near >= _CLEAR:
            return "clearly", label
        if near >= -_FAINT and abs(low + high) > 2 * _FAINT:
            return "leans", label
        return ("not clearly", other) if high - low == inf else ("undecided", label)


def _one_way(low: float, high: float) -> str:
    """Against many other classes, a score of 0 is already strong."""
    if low >= 0:
        return "clearly"
    if low > -inf:
        return "may be"
    return "not" if high < 0 else "not clearly"
