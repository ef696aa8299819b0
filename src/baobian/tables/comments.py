"""A table's comments, with the columns that go with them."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from baobian.base.algorithm import JoinedComments
from baobian.tables.batch import Batch
from baobian.tables.detect.comment_column import other_opinions
from baobian.tables.detect.companions import find_title
from baobian.tables.detect.profile import Profile
from baobian.tables.detect.recognition import Roles, recognise
from baobian.tables.detect.side_by_side import profile_by_comment
from baobian.tables.formats.source import Selection
from baobian.tables.formats.threads import Threads
from baobian.tables.own_words import own_words
from baobian.tables.platform_wording import pattern
from baobian.tables.reading import File, open_table

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass
class Comments:
    """Every data row of a table, and the customer's own words in each."""

    name: str  # of the file, if the table came from one
    rows: Batch
    roles: Roles
    profile: Profile
    texts: list[str]
    selection: Selection = field(default_factory=Selection, kw_only=True)

    @staticmethod
    def of(
        rows: Batch,
        name: str = "",
        text: Sequence[str] | None = None,
        selection: Selection | None = None,
    ) -> "Comments":
        """Find the comments in `rows`, unless `text` names their columns."""
        selection, called = selection or Selection(), name or "the table"
        rows = Threads(called, selection.unread_replies).unfold_cells(rows)
        profile = profile_by_comment(rows, called, text or ())
        rows, roles = profile.rows, choose_roles(profile, text)
        texts = join_texts(rows, roles.own_words)
        return Comments(name, rows, roles, profile, texts, selection=selection)

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """All the columns, with their cells as they were read."""
        return self.rows.frame()

    def column(self, name: str, flag: str) -> Sequence[Any]:
        """Return the cells of a column that the user named with `flag`."""
        return self.rows.cells(self.profile.require(name, flag))

    def blank(self) -> np.ndarray:
        """Mark the rows whose cells of text hold nothing, not even filler."""
        columns = map(self.rows.texts, self.roles.own_words)
        return ~np.any([[bool(cell.strip()) for cell in cells] for cells in columns], axis=0)

    def lost(self) -> int:
        """Count the comments that a spreadsheet has replaced with an error, such as #NAME?."""
        is_error = pattern("filler", "lost").fullmatch
        return sum(bool(is_error(cell)) for cell in self.rows.texts(self.roles.text[0]))

    def joined(self, side_names: Sequence[str] = ()) -> JoinedComments:
        """Return what a model reads: the comments, beside the side columns that it names."""
        found = find_side_columns(self.profile, side_names)
        return JoinedComments(self.texts, {name: self.rows.cells(found[name]) for name in found})


def read_comments(
    file: File,
    *,
    name: str | None = None,
    text: Sequence[str] | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
    check: Callable[[int], None] | None = None,
) -> Comments:
    """Read a whole file, find its comments unless `text` names them, and log the choice.

    Args:
        file, name, sheet, expected: As for `open_table`.
        text: The columns to read as the comment, by name or by number from "1".
        check: Is told how many rows have been read so far, and may raise.

    >>> from io import BytesIO
    >>> read_comments(BytesIO("订单号,评价\\n007,太慢了".encode())).texts
    ['太慢了']
    """
    with open_table(file, name=name, sheet=sheet, expected=[*(text or ()), *expected]) as table:
        rows = table.read(check)
    return Comments.of(rows, table.name, text, table.selection)


def find_roles(profile: Profile, text: Sequence[str] | None = None) -> Roles:
    """Recognise the columns. A title and a follow-up are read too, unless `text` names any."""
    if text:
        return recognise(profile, text)
    roles = recognise(profile)
    title, follow_up = find_title(profile, roles), roles.follow_up
    return replace(roles, before=(title,) if title else (), after=(follow_up,) if follow_up else ())


def choose_roles(profile: Profile, text: Sequence[str] | None) -> Roles:
    """Find the roles, and log the choice."""
    roles = find_roles(profile, text)
    if not text:
        columns = "columns" if len(roles.own_words) > 1 else "column"
        names = ", ".join(map(repr, roles.own_words))
        advice = {"advice": "change with --text"}
        log.info("Comments: %s %s of %s.", columns, names, profile.file_name, extra=advice)
    if unread := unread_columns(profile, roles):
        flags = " ".join(f"--text {name}" for name in (*roles.own_words, *unread))
        advice = {"advice": f"to read them too: {flags}"}
        log.info("Other columns hold opinions: %s.", ", ".join(unread), extra=advice)
    return roles


def unread_columns(profile: Profile, roles: Roles) -> list[str]:
    """Return the columns of follow-ups and other opinions that are not read."""
    others = [roles.follow_up, *other_opinions(profile, roles.own_words)]
    return [name for name in others if name and name not in roles.own_words]


def join_texts(rows: Batch, columns: Sequence[str]) -> list[str]:
    """Return each customer's own words, with a line for each of `columns` that has any."""
    return own_words([rows.texts(name) for name in columns])


def find_side_columns(profile: Profile, wanted: Sequence[str]) -> dict[str, str]:
    """Map the side columns a model learned from to a file's, and warn of those it lacks."""
    found = {name: profile.find(name) for name in wanted}
    if absent := [name for name, column in found.items() if column is None]:
        log.warning(
            "%s has no column %s, which the model learned from. It is treated as missing.",
            profile.file_name,
            ", ".join(absent),
        )
    return {name: column or name for name, column in found.items()}
