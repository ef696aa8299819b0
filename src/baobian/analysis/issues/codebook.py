"""The codebook: the issues that opinions are counted against, which a person can edit and keep."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from baobian.analysis.issues.codebook_layout import Layout
from baobian.errors import InputError
from baobian.text import normalise
from baobian.text.masking import mask, mask_label, numbered

Kind = Literal["problem", "strength"]
# The kinds of opinion that each kind of issue holds.
SIDES: dict[Kind, tuple[str, ...]] = {"problem": ("complaint", "request"), "strength": ("praise",)}


@dataclass(frozen=True)
class Entry:
    """A row of a codebook. One with no `issue` only files opinions under its `topic`."""

    issue: str | None
    topic: str | None = None  # perhaps with its English name, as "会员卡 / Membership"
    description: str = ""
    examples: tuple[str, ...] = ()
    words: str = ""  # in the syntax of `words.py`
    kind: Kind = "problem"
    hidden: bool = False
    id: str = ""
    is_new: bool = False  # drafted in this run
    # Whether a person wrote it, or it was drafted: with the general topics, or beside an own list.
    origin: Literal["own", "drafted", "unlisted"] = "own"
    row: int | None = field(default=None, compare=False)  # in the table that it was read from
    notes: Mapping[str, Any] = field(default_factory=dict, compare=False)  # the analyst's columns


class Original(NamedTuple):
    """The workbook that a codebook was read from, as it was then."""

    path: Path
    content: bytes
    sheet: str
    layout: Layout


@dataclass(frozen=True)
class Codebook:
    """Entries in order. Those with one name and kind are one issue, under the first one's id.

    >>> codebook = Codebook().add([Entry("耗电快"), Entry("电池不耐用"), Entry("发热")])
    >>> merged = codebook.merge([entry.id for entry in codebook.entries[:2]], "续航差")
    >>> [issue.issue for issue in merged.issues]
    ['续航差', '发热']
    """

    entries: tuple[Entry, ...] = ()
    original: Original | None = field(default=None, compare=False, repr=False)
    # The entries that the same run would make again, and so are nobody's work.
    drafts: frozenset[Entry] = field(default=frozenset(), compare=False, repr=False)
    # A digest of the work in each codebook that this one was made from, and last of its own.
    versions: tuple[bytes, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        work = [entry for entry in self.entries if entry not in self.drafts]
        version = hashlib.sha256(ascii(work).encode()).digest() if work else b""
        object.__setattr__(self, "versions", (*self.versions, version))

    @cached_property
    def _issues(self) -> dict[tuple[Kind, str | None], Entry]:
        issues: dict[tuple[Kind, str | None], Entry] = {}
        for entry in self.entries:
            if entry.issue:
                first = issues.setdefault((entry.kind, entry.issue), entry)
                issues[entry.kind, entry.issue] = replace(
                    first,
                    topic=first.topic or entry.topic,
                    description=first.description or entry.description,
                    hidden=first.hidden or entry.hidden,
                    origin="own" if entry.origin == "own" else first.origin,
                )
        return issues

    @property
    def issues(self) -> list[Entry]:
        """The first entry of each issue, with what the others add to it."""
        return list(self._issues.values())

    @cached_property
    def masked(self) -> "Codebook":
        """The same issues as a report shows them. Matching goes by the words as written."""
        names = numbered({x.issue: mask_label(x.issue) for x in self.entries if x.issue})
        shown = (
            replace(
                x,
                issue=x.issue and names[x.issue],
                topic=x.topic and mask_label(x.topic),
                description=mask(x.description),
            )
            for x in self.entries
        )
        return Codebook(tuple(shown))

    def own(self, kind: Kind) -> list[Entry]:
        """Return the issues that a person wrote. They are reported however few raise them."""
        return [x for x in self.issues if x.origin == "own" and x.kind == kind and not x.hidden]

    def issue_of(self, entry: Entry) -> Entry:
        """Return which of `issues` an entry with a name belongs to."""
        return self._issues[entry.kind, entry.issue]

    @property
    def is_own_list(self) -> bool:
        """Whether this is a company's own list, which the general topics must stay out of."""
        origins = {entry.origin for entry in self.entries if entry.issue}
        return "own" in origins and "drafted" not in origins

    def add(self, entries: Iterable[Entry]) -> "Codebook":
        """Append entries. One with no id gets one from its name, the same in every run."""
        origin: Any = "unlisted" if self.is_own_list else "drafted"
        added = [*self.entries]
        added += [
            replace(x, origin=origin) if x.is_new or x.origin == "drafted" else x for x in entries
        ]
        taken = {entry.id for entry in added}
        for at, entry in enumerate(added):
            if entry.issue and not entry.id:
                added[at] = replace(entry, id=_free_id(entry.kind, entry.issue, taken))
                taken.add(added[at].id)
        return replace(self, entries=tuple(added))

    def rename(self, issue_id: str, name: str) -> "Codebook":
        return self.merge([issue_id], name)

    def merge(self, issue_ids: Sequence[str], name: str) -> "Codebook":
        if not name.strip():
            raise InputError("An issue needs a name. To leave one out, hide it.")
        chosen = set(map(self.find, issue_ids))
        kinds = {x.kind for x in chosen}
        joined = chosen | {x for x in self.issues if x.issue == name.strip() and x.kind in kinds}
        if (hidden := [x.issue for x in joined if x.hidden]) and len(hidden) < len(joined):
            raise InputError.of("merge_with_hidden", name=min(map(str, hidden)))
        examples = _own_examples if len(chosen) > 1 else attrgetter("examples")
        return self._change(chosen, lambda x: replace(x, issue=name.strip(), examples=examples(x)))

    def hide(self, issue_id: str, hidden: bool = True) -> "Codebook":
        return self._change({self.find(issue_id)}, partial(replace, hidden=hidden))

    def move(self, clause: str, issue_id: str) -> "Codebook":
        """Make a clause an example of this issue, and of no other of its kind."""
        target, key = self.find(issue_id), normalise(clause)

        def moved(entry: Entry) -> Entry:
            given = (*_own_examples(entry), clause) if entry.id == target.id else ()
            others = (x for x in entry.examples if normalise(x) != key)
            return replace(entry, examples=tuple(dict.fromkeys(given or others)))

        return self._change({x for x in self.issues if x.kind == target.kind}, moved)

    def find(self, issue_id: str) -> Entry:
        """Return which of `issues` has this id, or has had it merged in."""
        for entry in self.entries:
            if entry.issue and entry.id == issue_id:
                return self.issue_of(entry)
        raise InputError(f"No issue has the id {issue_id!r}. Take one from `summary.issues`.")

    def _change(self, issues: set[Entry], change: Callable[[Entry], Entry]) -> "Codebook":
        changed = (change(x) if x.issue and self.issue_of(x) in issues else x for x in self.entries)
        return replace(self, entries=tuple(changed))


def _own_examples(entry: Entry) -> tuple[str, ...]:
    """An entry with none goes by its name, which a new name or examples would displace."""
    return entry.examples or (entry.issue or "",)


def _free_id(kind: Kind, name: str, taken: set[str]) -> str:
    """It starts with a letter, so that a spreadsheet never reads it as a number or a date."""
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    found = f"{kind[0]}{digest[:5]}".upper()
    return _free_id(kind, digest, taken) if found in taken else found
