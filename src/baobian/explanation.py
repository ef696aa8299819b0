"""What a model can say about itself: its rules, and why it gave a comment its label."""

from dataclasses import dataclass, field
from typing import Any, Literal

from baobian._utils import notebook

Language = Literal["zh", "en"]

_SHOWN, _SHOWN_CHARACTERS = 5, 40  # in a repr
_WORDS = {
    "en": {
        "and": " AND ",
        "if": "IF {} THEN {}",
        "always": "ALWAYS {}",
        "otherwise": "no other rule fits",
        "tree": " ({rows} row{s}, {0.accuracy:.1%} right)",
        "summary": " ({rows} row{s}, {0.coverage:.1%} of all; {0.accuracy:.1%} right{agrees})",
        "agrees": "; the model agrees on {:.1%}",
    },
    "zh": {
        "and": "，且",
        "if": "如果{}，则判为 {}",
        "always": "一律判为 {}",
        "otherwise": "其他规则都不适用",
        "tree": "（{rows} 条，准确率 {0.accuracy:.1%}）",
        "summary": "（{rows} 条，占 {0.coverage:.1%}；准确率 {0.accuracy:.1%}{agrees}）",
        "agrees": "；与模型一致 {:.1%}",
    },
}


@dataclass(frozen=True)
class Rule:
    """An IF-THEN rule, and how it fared on the training rows.

    A rule that `summarises` a model is part of a list, and covers the rows for which it is the
    first to fit. Any other is a path through the model's own tree. A figure that an update or a
    tuning has outdated is None.
    """

    conditions: tuple[str, ...]
    label: Any
    support: float | None  # the training rows it covers
    accuracy: float | None  # the share of those that truly have its label
    examples: tuple[str, ...] = ()
    lang: Language = "en"
    agreement: float | None = None  # the share of those that the model gives its label
    coverage: float | None = None  # `support`, as a share of all rows

    @property
    def summarises(self) -> bool:
        return self.coverage is not None or self.support is None

    def __str__(self) -> str:
        words = _WORDS["zh" if self.lang == "zh" else "en"]
        premise = words["and"].join(self.conditions)
        if not premise and self.summarises and self.coverage != 1:
            premise = words["otherwise"]
        rule = (
            words["if"].format(premise, self.label)
            if premise
            else words["always"].format(self.label)
        )
        if self.support is None:
            return rule
        figures = words["summary" if self.summarises else "tree"]
        agrees = "" if self.agreement is None else words["agrees"].format(self.agreement)
        rows = f"{round(self.support, 1):,.10g}"
        return rule + figures.format(self, rows=rows, s="s" * (rows != "1"), agrees=agrees)


@dataclass(frozen=True)
class Phrase:
    """A stretch of the comment as the user wrote it, `text == comment[start:end]`."""

    text: str
    start: int
    end: int
    weight: float  # above zero speaks for the predicted label, below zero against it


@dataclass(frozen=True)
class Evidence:
    """What an algorithm went by for one comment."""

    phrases: tuple[Phrase, ...] = ()  # strongest first, never overlapping
    filled: dict[str, Any] = field(default_factory=dict)  # side column: the value Bayes gave it
    rule: Rule | None = None
    side_weights: dict[str, float] = field(default_factory=dict)  # as a phrase's weight
    encoder_weight: float | None = None  # of the comment as a whole, if an encoder was asked


@dataclass(frozen=True, kw_only=True)
class Explanation(Evidence):
    """A comment's result, as `classify` gives it, with the evidence behind it."""

    text: str
    predicted: Any
    confidence: float | None
    status: str
    probabilities: dict[Any, float]

    def __repr__(self) -> str:
        text = self.text[:_SHOWN_CHARACTERS] + "…" * (len(self.text) > _SHOWN_CHARACTERS)
        confidence = self.confidence and round(self.confidence, 3)
        phrases = {phrase.text: round(phrase.weight, 2) for phrase in self.phrases[:_SHOWN]}
        return (
            f"Explanation(text={text!r}, predicted={self.predicted!r}, confidence={confidence}, "
            f"status={self.status!r}, phrases={phrases})"
        )

    def _repr_html_(self) -> str:
        return notebook.render("explanations", explanations=[self])


class Explanations(list[Explanation]):
    """A list that shows only its first few, and as a table in a notebook. So does a slice of it."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Explanations(found) if isinstance(index, slice) else found

    def __repr__(self) -> str:
        rest = [f"… and {len(self) - _SHOWN:,} more"] * (len(self) > _SHOWN)
        return "[" + ",\n ".join([*map(repr, self[:_SHOWN]), *rest]) + "]"

    def _repr_html_(self) -> str:
        return notebook.render("explanations", explanations=self)


@dataclass(frozen=True, kw_only=True, repr=False)
class TagExplanation(Explanation):
    """A tagger's result. `predicted` is a list, and `phrases` are those that speak for any of it.

    `evidence` has an entry for each label given, or if there is none, for the likeliest.
    """

    evidence: dict[Any, Evidence] = field(default_factory=dict)
