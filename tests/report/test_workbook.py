"""Filtering a list of the workbook gives the report's count, whatever the opinions are."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from baobian.report.sheets import write_sheets
from tests.stand_ins import analyze

ROWS, OPINIONS = 12, 60


@pytest.fixture(scope="module")
def analysis():
    return analyze([f"第{row}单快递太慢了，差评" for row in range(ROWS)])


@pytest.mark.parametrize("seed", range(8))
def test_a_comment_is_listed_once_under_each_of_its_topics_and_issues(analysis, tmp_path, seed):
    random = np.random.default_rng(seed)
    opinions = analysis.opinions.sample(OPINIONS, replace=True, random_state=seed)
    opinions = opinions.reset_index(drop=True).assign(  # so a clause often has several issues
        kind=random.choice(["complaint", "complaint", "request", "question"], OPINIONS),
        topic=random.choice(["物流", "包装", None], OPINIONS),
        issue=random.choice(["太慢", "破损", "丢件", None], OPINIONS),
    )
    opinions.loc[opinions["kind"] == "question", "issue"] = None
    opinions["issue_id"] = "P" + opinions["issue"]
    write_sheets(replace(analysis, opinions=opinions), tmp_path / "a.xlsx")
    book = pd.read_excel(tmp_path / "a.xlsx", ["差评按话题", "建议与提问"])
    for sheet, heading, kinds, column in (
        ("差评按话题", "话题", ["complaint"], "topic"),
        ("差评按话题", "问题", ["complaint", "request"], "issue"),
        ("差评按话题", "问题编号", ["complaint", "request"], "issue_id"),
        ("建议与提问", "建议", ["request"], "issue"),
    ):
        counts = opinions[opinions["kind"].isin(kinds)].groupby(column)["row"].nunique().to_dict()
        assert counts.items() <= Counter(book[sheet][heading]).items()
    assert book["差评按话题"]["原行号"].nunique() == ROWS
