import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from baobian.text.clauses import Clauses

RUN_ON = "房间很干净前台很热情隔音很差睡不着"


@pytest.mark.parametrize(
    ("comment", "pauses", "marked"),
    [
        (f"{RUN_ON}。", [4, 9], ["房间很干净", "前台很热情", "隔音很差睡不着。"]),
        (RUN_ON, [1, 4, 5, 14, 16], ["房间很干净", RUN_ON[5:]]),  # no piece is tiny
        (RUN_ON[:10], [4], ["房间很干净", "前台很热情"]),
        (f"{RUN_ON[:10]}，好评", [4], [f"{RUN_ON[:10]},", "好评"]),  # its writer punctuates
    ],
)
def test_a_clause_that_runs_on_is_cut_at_its_pauses(comment, pauses, marked):
    assert Clauses.of([comment]).cut_run_ons(np.array(pauses)).by_comment() == [marked]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("房间很干净前台热情隔音差。", max_size=40), max_size=3), st.integers(0, 99))
def test_cutting_again_loses_nothing_and_keeps_each_piece_in_its_place(comments, seed):
    whole = Clauses.of(comments)
    cut = whole.cut_run_ons(
        np.flatnonzero(np.random.default_rng(seed).random(whole.bounds[-1]) < 0.3)
    )
    assert list(map("".join, cut.by_comment())) == list(map("".join, whole.by_comment()))
    assert [
        comments[row][at:to] for row, (at, to) in zip(cut.rows, cut.spans, strict=True)
    ] == cut.texts
