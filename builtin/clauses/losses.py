"""What one step of training asks of the network."""

import random
from collections.abc import Sequence
from dataclasses import replace
from math import nan

import torch
from torch import Tensor
from torch.nn import functional

from baobian.analysis.opinions.classes import REASONS
from baobian.text import normalise
from builtin.clauses.examples import CLASS_CODES, STANCE_CODES, TOPIC_CODES, Clause, Example, Point
from builtin.clauses.network import Network, Outputs, tensor

_MARKS = " ,、:~…。.!;?"
_UNPUNCTUATED, _DESCRIBED = 0.12, 0.15  # the shares of comments, and of names, that are read so
_OTHER_NAMES = 8
# A clause is to be nearer than this to its point's name, or to a clause with the same point, and
# farther from all others. A fixed level makes similarities comparable between issues.
_NAME_LEVEL, _CLAUSE_LEVEL, _SHARPNESS = 0.5, 0.45, 14


class Step:
    """Comments from one reading, the names of their points, and some comments without points."""

    def __init__(
        self,
        named: Sequence[Example],
        codebook: dict[str, Point],
        others: Sequence[Example],
        draw: random.Random,
    ) -> None:
        sides = {
            name: "p" if clause.classes == "p" else "c"
            for example in named
            for clause in example.clauses
            for name in clause.points or ()
        }
        # A codebook without descriptions is a list of wordings, of which many mean the same.
        described = [name for name, point in codebook.items() if point.description]
        for name in draw.sample(described, min(_OTHER_NAMES, len(described))):
            sides[name] = codebook[name].code
        self.names = list(sides)
        examples = [*named, *others]
        self.unpunctuated = [len(x.clauses) > 1 and draw.random() < _UNPUNCTUATED for x in examples]
        self.examples = list(map(_as_read, examples, self.unpunctuated))
        for name, side in sides.items():
            text = name
            if name in described and draw.random() < _DESCRIBED:
                text = f"{name}:{codebook[name].description}"
            self.examples.append(Example([Clause(normalise(text), side, [name])]))
            self.unpunctuated.append(False)
        self.clauses = [clause for example in self.examples for clause in example.clauses]
        self.topics = {name: point.topic for name, point in codebook.items()}

    def loss(self, network: Network) -> Tensor:
        """The deepest exit learns from labels, and the others from it too (Yu and Huang 2019)."""
        tokens = [network.tokens([x.text for x in example.clauses]) for example in self.examples]
        pauses = [
            float(at == len(clause) - 1) if unpunctuated and clause is not text[-1] else nan
            for text, unpunctuated in zip(tokens, self.unpunctuated, strict=True)
            for clause in text
            for at in range(len(clause))
        ]
        *students, teacher = network(tokens)
        total = self._supervised(teacher, pauses)
        for student in students:
            taught = self._supervised(student, pauses) + _distilled(student, teacher)
            total = total + taught / len(students)
        return total

    def _supervised(self, outputs: Outputs, pauses: list[float]) -> Tensor:
        risks = [[clause.risks.get(x, nan) for x in REASONS] for clause in self.clauses]
        topics = [self.topics.get(x.points[0]) if x.points else None for x in self.clauses]
        return (
            2 * _choice(outputs["classes"], [x.classes for x in self.clauses], CLASS_CODES)
            + 0.7 * _choice(outputs["stances"], [x.stance for x in self.examples], STANCE_CODES)
            + 0.3 * _choice(outputs["topics"], topics, TOPIC_CODES)
            + 25 * _binary(outputs["risks"], tensor(risks))
            + 2 * _binary(outputs["pauses"][:, 0], tensor(pauses))
            + self._contrastive(outputs["embeddings"])
        )

    def _contrastive(self, embeddings: Tensor) -> Tensor:
        said = len(self.clauses) - len(self.names)
        known = [at for at in range(said) if self.clauses[at].points is not None]
        raises = tensor(
            [[x in (self.clauses[at].points or ()) for x in self.names] for at in known]
        )
        if not raises.any():
            return embeddings.sum() * 0
        clauses, has_point = embeddings[known], raises.any(1)
        to_names = _circle(clauses @ embeddings[said:].T - _NAME_LEVEL, raises, ~raises)
        owners = tensor([at for at, x in enumerate(self.examples) for _ in x.clauses])[known]
        clauses, raises, owners = clauses[has_point], raises[has_point].float(), owners[has_point]
        same, apart = raises @ raises.T > 0, owners[:, None] != owners
        to_clauses = _circle(clauses @ clauses.T - _CLAUSE_LEVEL, same & apart, ~same)
        weights = torch.where(has_point, 1, 0.3)
        return 0.5 * to_names @ weights / weights.sum() + 0.2 * to_clauses.mean()


def _as_read(example: Example, unpunctuated: bool) -> Example:
    if not unpunctuated:
        return example
    clauses = [replace(x, text=x.text.rstrip(_MARKS) or x.text) for x in example.clauses]
    return replace(example, clauses=clauses)


def _choice(logits: Tensor, allowed: Sequence[str | None], codes: str) -> Tensor:
    """Cross-entropy where a label may be any of several codes, or unknown."""
    mask = tensor([[code in (some or codes) for code in codes] for some in allowed])
    losses = logits.logsumexp(1) - logits.masked_fill(~mask, -torch.inf).logsumexp(1)
    return losses.sum() / (~mask.all(1)).sum().clamp(min=1)


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    known = ~targets.isnan()
    total = functional.binary_cross_entropy_with_logits(
        logits[known], targets[known], reduction="sum"
    )
    return total / known.sum().clamp(min=100)


def _circle(margins: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """Push each row's positives over zero, and its negatives under (Su et al. 2022)."""

    def excess(scores: Tensor, mask: Tensor) -> Tensor:
        return functional.pad(scores.masked_fill(~mask, -torch.inf), (0, 1)).logsumexp(1)

    return excess(-_SHARPNESS * margins, positive) + excess(_SHARPNESS * margins, negative)


def _distilled(student: Outputs, teacher: Outputs) -> Tensor:
    soft = functional.cross_entropy(student["classes"], teacher["classes"].detach().softmax(1))
    return soft + 2 * (1 - (student["embeddings"] * teacher["embeddings"].detach()).sum(1)).mean()
