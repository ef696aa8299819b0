"""A language model's answers: checked, and turned into predictions and examples."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import SIDES, Codebook
from baobian.analysis.issues.vectors import PhraseVectors
from baobian.analysis.llm.naming import (
    SIDE_OF,
    ids_by_name,
    one_line,
)
from baobian.analysis.llm.session import LONGEST, sample
from baobian.analysis.opinions.classes import REASONS, STANCES
from baobian.analysis.opinions.predictions import OPINION_KINDS, Predictions

_EXAMPLES, _EXAMPLE_LENGTHS = 20, range(2, 31)


def check_reading(answer: Any, text: str) -> list[Any]:
    """Words that the comment lacks may be its neighbour's, so they spoil its whole answer."""
    stance = STANCES[STANCES.index(answer["stance"])]
    opinions = [[kind, one_line(name or ""), words] for kind, name, words in answer["opinions"]]
    for kind, name, words in opinions:
        _span(words, text)
        if not (name in REASONS if kind == "risk" else kind in OPINION_KINDS):
            raise ValueError(kind)
        stance = "mixed" if kind == "complaint" and stance != "complaint" else stance
    return [stance, opinions]


def _span(words: str, text: str) -> tuple[int, int]:
    """Find a quotation, whatever became of its spaces and punctuation."""
    letters = re.findall(r"\w", words) or re.findall(r"\S", words)
    if not (letters and (found := re.search(r"\W*?".join(map(re.escape, letters)), text, re.I))):
        raise ValueError(words)
    return found.span()


def as_predictions(
    ours: Predictions, texts: dict[int, str], read: dict[int, Any], codebook: Codebook
) -> Predictions:
    """Each opinion takes the clause with most of its words. One with two kinds is repeated."""
    table, ids = ours.clauses, ids_by_name(codebook)
    rows, starts, ends = (table[name].to_numpy() for name in ("row", "start", "end"))
    is_read = np.isin(rows, list(read)) & (starts < LONGEST)
    names: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    risks = {}
    for row, (_, opinions) in read.items():
        first, last = np.searchsorted(rows, [row, row + 1])
        for kind, name, words in opinions if first < last else ():
            start, end = _span(words, texts[row])
            overlaps = np.minimum(ends[first:last], end) - np.maximum(starts[first:last], start)
            at = int(first + overlaps.argmax())
            if kind == "risk":
                risks[at] = name
            else:
                names[at][kind].append(name)
    given = [
        {
            "clause": at,
            "kind": kind,
            "specific": float(any(said) or kind == "question"),
            "issues": tuple(ids[key] for x in said if (key := (SIDE_OF.get(kind), x)) in ids),
            "risk": risks.get(at, REASONS[0]),
            "risk_probability": float(at in risks),
        }
        for at in np.flatnonzero(is_read).tolist()
        for kind, said in (names.get(at) or {None: []}).items()  # type: ignore[dict-item]
    ]
    if not given:
        return ours
    theirs = pd.DataFrame(given).set_index("clause").assign(confidence=1.0)
    theirs = theirs.join(table.drop(columns=theirs.columns, errors="ignore"))
    theirs["topic"] = theirs["topic"].where(theirs["specific"] > 0)
    table = pd.concat([table[~is_read], theirs]).sort_index(kind="stable")
    for name in ("kind", "topic", "risk", "issues"):
        table[name] = table[name].astype(object).where(table[name].notna(), None)
    embeddings, offered = ours.embeddings[table.index], frozenset(x.id for x in codebook.entries)
    return Predictions(table.reset_index(drop=True), embeddings, ours.stances, offered)


def with_examples(codebook: Codebook, predictions: Predictions, embed: PhraseVectors) -> Codebook:
    """An example decides outright, so only a clause that always meant one issue becomes one."""
    assigner, clauses = Assigner(predictions, codebook, embed), predictions.clauses
    pairs = pd.concat([assigner.match(codebook, kind) for kind in SIDES])
    read = clauses.reindex(columns=["text", "issues"]).dropna().join(pairs.set_index("clause"))
    meanings = read.groupby("text")["entry"]
    meant = meanings.first()[meanings.nunique(dropna=False) == 1].dropna()
    examples = defaultdict(list)
    for text in sample(dict(enumerate(meant.index)), len(meant)).values():
        if len(text) in _EXAMPLE_LENGTHS and "**" not in text:
            examples[meant[text]].append(text)
    entries = enumerate(codebook.entries)
    shown = (
        replace(x, examples=x.examples or tuple(examples[at][:_EXAMPLES])) for at, x in entries
    )
    return replace(codebook, entries=tuple(shown))
