"""Reading the comments clause by clause: their opinions by topic, and their threats."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from baobian.analysis.clauses import Clauses
from baobian.analysis.discovery import FEWEST_COMMENTS, discover
from baobian.analysis.masking import presentable
from baobian.analysis.matching import find
from baobian.analysis.topics import find_opinions
from baobian.analysis.urgent import find_threats
from baobian.analysis.verdicts import Verdicts
from baobian.analysis.vocabulary import Kind, Vocabulary
from baobian.classifier import CommentClassifier
from baobian.explanation import Language
from baobian.parsing.labels import NEGATIVE


@dataclass(frozen=True)
class Annotations:
    shown: list[str]  # each row's comment, masked; blank for filler and further copies
    clauses: Clauses  # of `shown`
    negativity: np.ndarray  # each clause's probability of being negative
    opinions: pd.DataFrame  # row, clause, topic, complains, strength; the clearest first
    discovered: set[str]
    faulted: list[int]  # rows with a phrase that is a complaint in itself, whatever the model says
    threats: pd.DataFrame  # row, clause, reason; the gravest first

    def marks(self, complains: bool) -> dict[str, np.ndarray]:
        """Return which rows complain about each topic, or praise it; the commonest first."""
        side = self.opinions[self.opinions["complains"] == complains]
        marks = {}
        for topic, rows in sorted(side.groupby("topic")["row"], key=lambda pair: -len(pair[1])):
            marks[topic] = np.zeros(len(self.shown), bool)
            marks[topic][rows] = True
        return marks


def read_closely(
    texts: list[str],
    verdicts: Verdicts,
    vocabulary: Vocabulary,
    sentiment: CommentClassifier,
    lang: Language,
) -> Annotations:
    """`sentiment` judges the clauses, whichever model gave the `verdicts` on whole comments."""
    # A threat counts even in a comment that the model can make nothing of.
    read = verdicts.counted | (verdicts.status == "unknown")
    shown = [presentable(text) if wanted else "" for text, wanted in zip(texts, read, strict=True)]
    clauses = Clauses.of(shown)
    codes, distinct = pd.factorize(np.array(clauses.texts, object))
    column = sentiment.classes_.tolist().index(NEGATIVE)
    negativity = sentiment.predict_proba(distinct.tolist())[codes, column] if len(codes) else codes

    complaints, others = verdicts.complaints, verdicts.counted & ~verdicts.complaints
    matches = list(find(vocabulary, clauses))
    known = find_opinions(matches, clauses, negativity, complaints)
    unexplained = np.ones(len(negativity), bool)
    unexplained[known["clause"]] = False
    unexplained[[match.clause for match in matches if match.entry.kind is not Kind.HINT]] = False
    taken = {match.entry.phrase for match in matches} | {e.topic for e in vocabulary.entries}
    taken |= {e.phrase for e in vocabulary.entries if e.kind is Kind.IGNORED and not e.scope}
    parts, discovered = [known], set()
    for complains, side, other in ((True, complaints, others), (False, others, complaints)):
        leaning = negativity >= 0.25 if complains else negativity < 0.3
        found = discover(clauses, unexplained & leaning, side, other, taken)
        new = find_opinions(find(found, clauses), clauses, negativity, complaints)
        new = new[unexplained[new["clause"]] & (new["complains"] == complains)]
        parts.append(new[new.groupby("topic")["row"].transform("size") >= FEWEST_COMMENTS])
        discovered |= set(parts[-1]["topic"])

    opinions = pd.concat(parts, ignore_index=True)
    opinions = opinions[verdicts.counted[opinions["row"]]]
    if lang == "en":
        opinions["topic"] = [vocabulary.english.get(topic, topic) for topic in opinions["topic"]]
    opinions = opinions.sort_values("strength", ascending=False, kind="stable")
    opinions = opinions.drop_duplicates(["row", "topic", "complains"], ignore_index=True)
    faults = [m.clause for m in matches if m.entry.kind is Kind.COMPLAINT and not m.denied]
    faulted = clauses.rows[faults].tolist()
    return Annotations(
        shown, clauses, negativity, opinions, discovered, faulted, find_threats(clauses)
    )
