"""What a clause model says of some comments, and what the pipeline asks of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from baobian.analysis.opinions.spooling import SpooledRows

OPINION_KINDS = ("complaint", "praise", "request", "question")
SPECIFIC = 0.5  # below this, an opinion is a bare verdict or a vague wish


@dataclass(frozen=True)
class Predictions:
    """Every clause of some comments, in order.

    Attributes:
        clauses: `row`, its comment's position; `start` and `end` in that comment; its normalised
            `text`; its `kind`, one of `OPINION_KINDS` or None, and the `confidence` in that; how
            `specific` it is, from 0 to 1; its general `topic` or None; its main `risk`, and
            the `risk_probability`. A model that reads with a codebook adds `issues`: a tuple of
            ids, or None for a clause that it did not read.
        embeddings: A vector for each clause, of any length and type. Those of clauses that make
            the same point have a high cosine.
        stances: (comments, `STANCES`) probabilities, all 0 for a comment with no clause.
        offered: The ids that `issues` were chosen from. They say nothing of an issue added later.
    """

    clauses: pd.DataFrame
    embeddings: np.ndarray | SpooledRows
    stances: np.ndarray
    offered: frozenset[str] = frozenset()

    def among(self, comments: np.ndarray) -> "Predictions":
        """Return only the clauses of the comments that a mask marks, which keep their `row`."""
        kept = comments[self.clauses["row"].to_numpy()]
        clauses = self.clauses[kept].reset_index(drop=True)
        return replace(self, clauses=clauses, embeddings=self.embeddings[kept])

    def __getitem__(self, comments: slice) -> "Predictions":
        """Return those of a run of comments, as if there were no others."""
        part = self.among(np.isin(range(len(self.stances)), range(comments.start, comments.stop)))
        clauses = part.clauses.assign(row=part.clauses["row"] - comments.start)
        return replace(part, clauses=clauses, stances=self.stances[comments])

    def __add__(self, other: "Predictions") -> "Predictions":
        """Return those of both, as if the other comments came after these."""
        later = other.clauses.assign(row=other.clauses["row"] + len(self.stances))
        return Predictions(
            pd.concat([self.clauses, later], ignore_index=True),
            np.concatenate([self.embeddings, other.embeddings]),
            np.concatenate([self.stances, other.stances]),
            self.offered | other.offered,
        )


class ClauseModel(Protocol):
    def read(self, comments: Sequence[str]) -> Predictions:
        """Read each clause in its comment. No comment affects another's predictions."""

    def embed(self, phrases: Sequence[str]) -> np.ndarray:
        """Return a vector for each phrase as a whole, to be compared with those of clauses."""
