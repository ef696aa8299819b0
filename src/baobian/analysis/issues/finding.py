"""From clauses to opinions in issues: grouped, named, corrected, and rolled up into topics."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from baobian.analysis.issues.grouping import Embeddings, cluster
from baobian.analysis.issues.matching import match
from baobian.analysis.issues.merging import duplicate_scores
from baobian.analysis.issues.naming import choose_name
from baobian.analysis.issues.topic_file import Entry, Sign, TopicFile
from baobian.analysis.opinions.agreement import agreement
from baobian.analysis.opinions.reading import SPECIFIC, ClauseReading

# Even a small issue is worth following, since it may be the one that bursts.
_MOST = {"complaint": 400, "praise": 100, "request": 100}
_FEWEST_COMMENTS = 3
_SPECIFIC_ON_AVERAGE, _SURE_ON_AVERAGE, _AGREED_ON_AVERAGE = 0.75, 0.6, 0.3
_SHARED_WORDING = 0.04
_WISH = re.compile("^我?(?:希望|但愿|能不能|可不可以|能否)|想要更|求多|要是.+就更?好了|可以多.+吗")
_NAMED_FROM = 400  # opinions
_SIGNED = {Sign.COMPLAINT: ("complaint", "praise"), Sign.PRAISE: ("praise", "complaint")}


def find_issues(reading: ClauseReading, comments: Sequence[str], own: TopicFile) -> pd.DataFrame:
    """Return the rows of `reading.table` that are opinions, each with its `issue` or None.

    `typicality` is added too: how well an opinion stands for its issue.
    """
    matches, switched_off = match(own.entries, reading.clauses)
    table = _with_wishes(reading.table.assign(text=pd.Series(reading.clauses.texts, dtype=object)))
    opinions = _with_signed_phrases(table, matches).dropna(subset="kind")
    embeddings = Embeddings.of(opinions["text"].tolist(), reading.gists[opinions.index])

    issues, typicality = np.full(len(opinions), None), np.zeros(len(opinions))
    for kind in _MOST:
        side = np.flatnonzero((opinions["kind"] == kind) & (opinions["specific"] >= SPECIFIC))
        members = embeddings[side]
        groups, typicality[side] = cluster(members)
        centroids = members.centroids(groups)
        grouped = opinions.iloc[side].assign(group=groups)
        names = _merged(_names(grouped, kind, centroids, comments), grouped, centroids)
        names = _corrected(names, centroids, kind, own.corrections)
        issues[side] = list(map(names.get, groups.tolist()))
    opinions = opinions.drop(columns=["text", "signed"])
    opinions = opinions.assign(issue=pd.Series(issues, opinions.index, object))

    hints = {clause: entry.topic for clause, entry in matches if entry.sign is Sign.HINT}
    taught = _like_examples(embeddings, opinions.index, own.examples)
    taught |= {clause: entry.topic for clause, entry in matches if entry.sign is not Sign.HINT}
    topics = _roll_up(opinions, taught, hints)
    return opinions.assign(
        topic=topics.mask(topics.isin(switched_off), None), typicality=typicality
    )


def majority(topics: Sequence[str | None]) -> str | None:
    """Return the topic of at least half of some opinions, if they have one."""
    commonest = Counter(filter(None, topics)).most_common(1)
    return commonest[0][0] if commonest and 2 * commonest[0][1] >= len(topics) else None


def _with_wishes(table: pd.DataFrame) -> pd.DataFrame:
    """Make a wish for something good (希望多上些新品) a request, where it was read as praise."""
    praise = table["text"][table["kind"] == "praise"]
    wishes = praise.index[[bool(_WISH.search(text)) for text in praise.tolist()]]
    return table.assign(kind=table["kind"].mask(table.index.isin(wishes), "request"))


def _with_signed_phrases(table: pd.DataFrame, matches: list[tuple[int, Entry]]) -> pd.DataFrame:
    """Make `-词` a complaint and `+词` praise, unless the clause says the opposite (没有异味)."""
    kinds, signed = table["kind"].to_numpy(copy=True), np.zeros(len(table))
    for clause, entry in matches:
        if entry.sign in _SIGNED and kinds[clause] != _SIGNED[entry.sign][1]:
            kinds[clause], signed[clause] = _SIGNED[entry.sign][0], 1
    certain = {name: np.maximum(table[name], signed) for name in ("specific", "confidence")}
    return table.assign(kind=pd.Series(kinds, dtype=object), signed=signed, **certain)


def _names(
    side: pd.DataFrame, kind: str, centroids: Embeddings, comments: Sequence[str]
) -> dict[int, str]:
    """Name the groups that are large and clear enough, the largest first."""
    groups = side[side["group"] >= 0].drop_duplicates(["group", "row"]).groupby("group")
    # Clauses that the network cannot place look alike to it, but share no words.
    cohesive = centroids.cohesion(np.bincount(side["group"] + 1)[1:]) >= _SHARED_WORDING
    means = groups[["specific", "confidence"]].mean()
    clear = (means["specific"] >= _SPECIFIC_ON_AVERAGE) & (means["confidence"] >= _SURE_ON_AVERAGE)
    sizes = groups.size()[clear & cohesive[clear.index]]
    names = {}
    for code in sizes[sizes >= _FEWEST_COMMENTS].nlargest(_MOST[kind]).index.tolist():
        members = groups.get_group(code).iloc[:: sizes[code] // _NAMED_FROM + 1]
        agreed = np.maximum(agreement(members["text"].tolist(), kind), members["signed"])
        if agreed.mean() < _AGREED_ON_AVERAGE:
            continue
        spans = members[["row", "start", "end"]].itertuples(index=False)
        clauses = [comments[row][start:end] for row, start, end in spans]
        if name := choose_name(clauses, kind, centroids[code : code + 1]):
            names[code] = name
    return names


def _merged(names: dict[int, str], side: pd.DataFrame, centroids: Embeddings) -> dict[int, str]:
    """Give a group the name of a larger one that says the same in other words."""
    codes, groups = np.array(list(names), int), side.groupby("group")["text"]
    texts = [groups.get_group(code).tolist() for code in names]
    scores = duplicate_scores(list(names.values()), texts, centroids[codes])
    leaders = np.arange(len(codes))
    for at in range(1, len(codes)):
        larger = scores[at, :at] * (leaders[:at] == np.arange(at))
        if larger.any():
            leaders[at] = larger.argmax()
    return {code: names[codes[leader]] for code, leader in zip(names, leaders, strict=True)}


def _corrected(
    names: dict[int, str], centroids: Embeddings, kind: str, corrections: Mapping[str, str | None]
) -> dict[int, str]:
    """Rename, merge or hide issues. Next month's may be worded otherwise, so go by meaning too."""
    if not corrections:
        return names
    codes, old = list(names), list(corrections)
    reading = ClauseReading.of(old)
    wanted = centroids.embed(reading)
    nearest, _ = wanted.nearest(centroids[np.array(codes, int)])
    meant = {
        names[codes[at]]: old[row]
        for row, at, read in zip(reading.table["row"], nearest, reading.table["kind"], strict=True)
        if at >= 0 and read == kind and old[row] not in names.values()
    }
    meant |= {name: name for name in corrections}
    renamed = {code: corrections[meant[x]] if x in meant else x for code, x in names.items()}
    return {code: name for code, name in renamed.items() if name}


def _like_examples(
    embeddings: Embeddings, clauses: pd.Index, examples: Mapping[str, str]
) -> dict[int, str]:
    """Return the topic of each opinion that makes the point of one of the analyst's examples."""
    reading, topics = ClauseReading.of(list(examples)), list(examples.values())
    sentences = embeddings.embed(reading)
    nearest, _ = embeddings.nearest(sentences)
    rows = reading.clauses.rows[nearest[nearest >= 0]]
    return {clause: topics[row] for clause, row in zip(clauses[nearest >= 0], rows, strict=True)}


def _roll_up(opinions: pd.DataFrame, taught: dict[int, str], hints: dict[int, str]) -> pd.Series:
    """An opinion takes its issue's topic, unless the analyst has said where it belongs."""
    clauses, found = opinions.index.tolist(), opinions["topic"].tolist()
    topics = np.array(list(map(taught.get, clauses, found)), object)
    for members in opinions.groupby(["kind", "issue"]).indices.values():
        topics[members] = majority(topics[members].tolist())
    pairs = zip(clauses, topics, strict=True)
    chosen = [taught.get(clause) or topic or hints.get(clause) for clause, topic in pairs]
    return pd.Series(chosen, opinions.index, object)
