"""Splitting an issue: drafting again within its opinions, with a stricter grouper."""

from dataclasses import replace
from itertools import chain, repeat

from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import Codebook, Entry
from baobian.analysis.issues.grouping import MergingGrouper
from baobian.analysis.issues.naming import Namer
from baobian.errors import InputError

# They are tried in turn, so that an issue falls into as few parts as it can.
_GROUPERS = [
    MergingGrouper(min_similarity=similarity, min_probability=probability)
    for similarity, probability in ((0.4, 0.4), (0.5, 0.7), (0.6, 0.9), (0.7, 1))
]
_SAMPLE = 4000  # opinions that are compared in pairs
_FEWEST, _SMALLEST_SHARE = 3, 0.1  # of a part's opinions


def split_issue(assigner: Assigner, codebook: Codebook, issue_id: str, namer: Namer) -> Codebook:
    """Return the codebook with two or more new issues in the place of this one."""
    whole = codebook.find(issue_id)
    own = [at for at, x in enumerate(codebook.entries) if x.issue and codebook.issue_of(x) == whole]
    if any(codebook.entries[at].words for at in own):
        raise InputError.of("split_by_words", name=whole.issue)
    pairs, side = assigner.match(codebook, whole.kind), assigner.side(whole.kind)
    members = side[side.table.index.isin(pairs["clause"][pairs["entry"].isin(own)])]
    members = members[:: len(members) // _SAMPLE + 1]
    fewest = max(_FEWEST, _SMALLEST_SHARE * len(members))
    taken = {x.issue for x in codebook.issues if x.kind == whole.kind and x != whole}
    for grouper in _GROUPERS if len(members) >= 2 * fewest else ():
        labels = grouper.group(members)
        groups = (members[labels == label] for label in range(labels.max() + 1))
        large = sorted((x for x in groups if len(x) >= fewest), key=len, reverse=True)
        parts: dict[str | None, Entry] = {}
        for part in filter(None, namer.name(large, whole.kind, assigner.embed)):
            twin = parts.get(part.issue)
            if part.issue not in taken:
                parts[part.issue] = (
                    replace(twin, examples=twin.examples + part.examples) if twin else part
                )
        if len(parts) > 1:
            return _in_place(codebook, own, whole, list(parts.values()))
    raise InputError.of("cannot_split", name=whole.issue)


def _in_place(codebook: Codebook, own: list[int], whole: Entry, parts: list[Entry]) -> Codebook:
    """The parts keep the whole's topic, its rows and the analyst's columns, but not its id."""
    rows = chain((codebook.entries[at].row for at in own), repeat(None))
    added = codebook.add(
        replace(whole, issue=x.issue, description=x.description, examples=x.examples, id="", row=at)
        for x, at in zip(parts, rows, strict=False)
    )
    entries = [x for at, x in enumerate(codebook.entries) if at not in own]
    entries[own[0] : own[0]] = added.entries[len(codebook.entries) :]
    return replace(codebook, entries=tuple(entries))
