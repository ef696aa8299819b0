"""Keeping contact details out of what a model learns, so that its file can be handed on."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from baobian.base.algorithm import CommentBatch

if TYPE_CHECKING:
    import pandas as pd


def anonymised(comments: CommentBatch) -> CommentBatch:
    """Blank the contact details in training comments. A side cell that holds one becomes a gap."""
    from baobian.text.masking import without_contacts  # predicting needs no segmenter

    side = comments.side
    if side is not None:
        side = side.assign(**{name: _without_contacts(side[name]) for name in side})
    return replace(comments, texts=list(map(without_contacts, comments.texts)), side=side)


def _without_contacts(column: pd.Series) -> pd.Series:
    from baobian.text.masking import holds_contact

    if column.dtype != object:  # of numbers, only a column of mobile numbers is known by its values
        return column * float("nan") if column.dropna().between(13e9, 2e10).all() else column
    private = [cell for cell in column.dropna().unique() if holds_contact(cell)]
    return column.where(~column.isin(private), None)
