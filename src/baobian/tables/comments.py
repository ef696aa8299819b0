"""A file's comments, with the columns that go with them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from baobian.base.algorithm import JoinedComments
from baobian.tables.batch import Batch
from baobian.tables.detect.recognition import Profile, Roles
from baobian.tables.reading import File, open_table
from baobian.text.joining import join_columns

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass
class Comments:
    """Every data row of a file, and the comment in each."""

    name: str
    rows: Batch
    roles: Roles
    profile: Profile
    texts: list[str]

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """All the columns, with their cells as they were read."""
        return self.rows.frame()

    def column(self, name: str, flag: str) -> Sequence[Any]:
        """Return the cells of a column that the user named with `flag`."""
        return self.rows.cells(self.profile.require(name, flag))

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
) -> Comments:
    """Read a whole file, find its comments unless `text` names them, and log the choice.

    >>> from io import BytesIO
    >>> read_comments(BytesIO("订单号,评价\\n007,太慢了".encode())).texts
    ['太慢了']
    """
    with open_table(file, name=name, sheet=sheet, expected=[*(text or ()), *expected]) as table:
        rows = table.read()
    profile = Profile(rows, table.name)
    roles = choose_roles(profile, text)
    return Comments(table.name, rows, roles, profile, join_texts(rows, roles.text))


def choose_roles(profile: Profile, text: Sequence[str] | None) -> Roles:
    """Recognise the columns, and log what the user did not choose."""
    roles = profile.roles(text or ())
    if not text:
        log.info(
            "Comments: column %r of %s (change with --text).", roles.text[0], profile.file_name
        )
    if roles.follow_up:
        flags = " ".join(f"--text {name}" for name in (*roles.text, roles.follow_up))
        log.info("Column %r holds follow-ups. To read them too: %s", roles.follow_up, flags)
    return roles


def join_texts(rows: Batch, columns: Sequence[str]) -> list[str]:
    """Return each row's comment, with a line for each of `columns` that says something."""
    return join_columns([rows.texts(name) for name in columns])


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
