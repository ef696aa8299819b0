"""Rebuild what drafting and assigning have learned: the standard names, and three logistic models.

The models are fitted on `labels/development`, which the clause model never sees.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import rjieba
from sklearn.linear_model import LogisticRegression

from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import Codebook, Entry
from baobian.analysis.issues.grouping import MergingGrouper
from baobian.analysis.issues.judging import WEIGHTS, Features
from baobian.analysis.issues.name_candidates import (
    STANDARD_NAMES,
    UNKNOWN_RATE,
    StandardNames,
    candidates,
)
from baobian.analysis.issues.naming import CandidateNamer
from baobian.analysis.issues.prototypes import Prototypes
from baobian.analysis.issues.vectors import Opinions, PhraseVectors
from baobian.analysis.opinions.clause_model import builtin_clause_model
from baobian.analysis.opinions.predictions import ClauseModel, Predictions
from baobian.text.clauses import Clauses
from builtin.clauses.examples import LABELS, Reading, readings, table, written
from builtin.sources import arguments, keys

_NAME_LENGTHS, _FEWEST_TO_DRAFT = range(2, 10), 5
_NEAR = 0.3  # the cosine under which two groups are too far apart to learn anything from


class Labelled(NamedTuple):
    """The complaints and requests of an export, and what its reader made of them."""

    name: str
    opinions: Opinions
    truth: pd.DataFrame  # opinions by issues: 1, 0, or NaN in a comment that was not read
    codebook: list[Entry]


def standard_names(sources: Sequence[Reading], model: ClauseModel) -> StandardNames:
    """Gather the readers' names and the written ones."""
    named = [
        (reading.name.partition("-")[0], name, clause)
        for reading in sources
        for example in reading.examples
        for clause in example.clauses
        for name in clause.points or ()
    ]
    rows = [(industry, name, clause.classes == "p") for industry, name, clause in named]
    for industry, code, line in table(LABELS / "names.tsv"):
        rows += [(industry, name, code == "p") for name in line.split()]
    uses = Counter((name, praises) for _, name, praises in set(rows) if len(name) in _NAME_LENGTHS)
    names, praises = map(list, zip(*sorted(uses), strict=True))
    # A word that only one industry's names have is foreign elsewhere, unless the members say it.
    said = [
        (word, at, word in x.text) for at, name, x in named for word in rjieba.cut(name.lower())
    ]
    by_industry = pd.DataFrame(said).groupby([0, 1])[2].mean().groupby(level=0)
    rates = (by_industry.sum() + 2 * UNKNOWN_RATE) / (by_industry.size() + 2)
    return StandardNames(
        np.array(names),
        np.where(praises, "strength", "problem"),
        np.array([uses[key] for key in sorted(uses)]),
        model.embed(names),
        np.array(rates.index, str),
        rates.to_numpy(),
    )


def labelled(reading: Reading, predictions: Predictions, embed: PhraseVectors) -> Labelled:
    """`predictions` are for `reading.texts`. An opinion has the issues of the clause it is in."""
    opinions = Assigner(predictions, Codebook(), embed).side("problem")
    cut = Clauses.of([example.text for example in reading.examples])
    clauses = [clause for example in reading.examples for clause in example.clauses]
    points = [x.points or [] if x.classes in "cr" else [] for x in clauses]
    said = pd.DataFrame({"start": cut.spans[:, 0].astype(int), "row": cut.rows, "points": points})
    found = opinions.table[["row", "start"]].astype(int).reset_index().sort_values("start")
    found = pd.merge_asof(found, said.sort_values("start"), on="start", by="row").set_index("index")
    truth = found["points"].dropna().str.join("|").str.get_dummies().reindex(opinions.table.index)
    codebook = [
        Entry(name, description=point.description)
        for name, point in reading.codebook.items()
        if point.code == "c" and name in truth
    ]
    return Labelled(reading.name, opinions, truth, codebook)


def merging_examples(export: Labelled, grouper: MergingGrouper) -> pd.DataFrame:
    """A pair's target is the chance that a member of each, drawn at random, share an issue."""
    groups, features = grouper.small_groups(export.opinions)
    read = export.truth.assign(group=groups).query("group >= 0").dropna().groupby("group")
    shares, sizes = read.mean(), read.size()
    known = np.ix_(shares.index, shares.index)
    pairs = np.triu(features["cosine"][known] >= _NEAR, k=1)
    # Clauses that raise no issue say nothing of whether two issues are one.
    weights = np.sqrt(sizes) * shares.sum(axis=1).clip(upper=1)
    shares = shares.div(shares.sum(axis=1).clip(lower=1e-9), axis=0)
    more = {"target": (shares @ shares.T).to_numpy(), "weight": np.outer(weights, weights)}
    columns = {name: values[known] for name, values in features.items()} | more
    return pd.DataFrame({name: values[pairs] for name, values in columns.items()})


def naming_examples(
    export: Labelled, standard: StandardNames, embed: PhraseVectors
) -> Iterator[pd.DataFrame]:
    """Yield the candidate names that were judged, for each group that was."""
    said = keys(export.opinions.texts)
    judged = [
        (group, good, bad)
        for name, members, good, bad in table(LABELS / "name_verdicts.tsv")
        if name == export.name and len(group := export.opinions[np.isin(said, members.split())])
    ]
    offers = candidates([group for group, _, _ in judged], "problem", standard, embed)
    for (_, good, bad), (names, features) in zip(judged, offers, strict=True):
        targets = [1 if x in good else 0 if x in bad else np.nan for x in keys(names)]
        yield _flat({**features, "target": np.array(targets), "weight": np.ones(1)}).dropna()


def assigning_examples(
    export: Labelled, grouper: MergingGrouper, namer: CandidateNamer, embed: PhraseVectors
) -> Iterator[pd.DataFrame]:
    """Yield examples against the reader's codebook, and against a drafted one."""
    truth, labels = export.truth, grouper.group(export.opinions)
    large = np.flatnonzero(np.bincount(labels[labels >= 0]) >= _FEWEST_TO_DRAFT)
    drafts = namer.name([export.opinions[labels == label] for label in large], "problem", embed)
    meant = [truth[labels == label].sum().idxmax() for label in large]
    drafted = [(entry, issue) for entry, issue in zip(drafts, meant, strict=True) if entry]
    is_read = truth.notna().all(axis=1).to_numpy()
    for pairs in [(entry, entry.issue) for entry in export.codebook], drafted:
        entries, issues = zip(*pairs, strict=True)
        nearest, features = Prototypes(entries, embed).candidates(export.opinions[is_read])
        targets = np.take_along_axis(truth[list(issues)].to_numpy()[is_read], nearest, axis=1)
        yield _flat({**features, "target": targets, "weight": np.ones(1)})


def fit(examples: pd.DataFrame) -> dict[str, float]:
    """Each example is both right and wrong, weighted by its target."""
    inputs = examples.drop(columns=["target", "weight"])
    weights = pd.concat([1 - examples["target"], examples["target"]]) * np.tile(
        examples["weight"], 2
    )
    model = LogisticRegression(C=10, max_iter=1000)
    model.fit(pd.concat([inputs, inputs]), np.repeat([0, 1], len(inputs)), weights)
    values = np.append(model.coef_, model.intercept_).round(3).tolist()
    return dict(zip([*inputs.columns, "intercept"], values, strict=True))


def _flat(features: Features) -> pd.DataFrame:
    columns = np.broadcast_arrays(*features.values())
    return pd.DataFrame({name: x.ravel() for name, x in zip(features, columns, strict=True)})


def fit_all(exports: Sequence[Labelled], embed: PhraseVectors) -> None:
    """Write the weights. Each model learns from what those before it give."""
    grouper, namer, weights = MergingGrouper(), CandidateNamer(), {}
    for model, examples in (
        ("merging", lambda x: [merging_examples(x, grouper)]),
        ("naming", lambda x: naming_examples(x, namer.standard, embed)),
        ("assigning", lambda x: assigning_examples(x, grouper, namer, embed)),
    ):
        weights[model] = fit(pd.concat(part for x in exports for part in examples(x)))
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


def build(data: Path) -> None:
    model = builtin_clause_model()
    embed, names = (
        PhraseVectors(model),
        standard_names([*readings(data, "exports"), *written()], model),
    )
    np.savez_compressed(STANDARD_NAMES, **names._asdict())
    fit_all([labelled(x, model.read(x.texts), embed) for x in readings(data, "development")], embed)


if __name__ == "__main__":
    build(arguments(__doc__).parse_args().data)
    print(f"Wrote {STANDARD_NAMES} and {WEIGHTS}")
