"""A comment, cut into clauses, with whatever labels it has."""

from dataclasses import dataclass, field

UNKNOWN = -100  # a label that PyTorch's losses skip
N_TOPICS = 29


@dataclass
class Example:
    """The lists have an entry for each clause, or are empty."""

    source: str
    clauses: list[str]  # normalised, each with its closing mark
    validates: bool = False  # kept out of training, to choose thresholds on
    text: str = ""  # as it was written, where that is needed
    stance: int = UNKNOWN
    kinds: list[int] = field(default_factory=list)
    polarities: list[int] = field(default_factory=list)
    topics: list[int] = field(default_factory=list)
    gists: list[str] = field(default_factory=list)

    def labels(self, name: str) -> list:
        """Return one of the lists, filled with `UNKNOWN` if it is empty."""
        return getattr(self, name) or [UNKNOWN] * len(self.clauses)
