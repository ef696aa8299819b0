"""What a model stores to say what it goes by."""

from dataclasses import dataclass

from baobian.classifier.rules.rule_list import RuleList


@dataclass(eq=False)
class ModelSummary:
    """Made by `summarising.summarise`. It changes no prediction.

    Attributes:
        phrases: The strongest phrases of each class.
        rules: Rules that imitate the model, or None if it is a tree with rules of its own.
    """

    phrases: list[list[str]]
    rules: RuleList | None
