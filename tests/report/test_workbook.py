"""Filtering a list of the workbook gives the report's count, whatever the opinions are."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import baobian
from baobian.report.sheets import write_sheets

ROWS, OPINIONS = 12, 60


@pytest.fixture(scope="module")
def analysis():
    return baobian.analyze([f"第{row}单快递太慢了，差评" for row in range(ROWS)])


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
    write_sheets(replace(analysis, opinions=opinions), tmp_path / "a.xlsx")
    book = pd.read_excel(tmp_path / "a.xlsx", ["差评按话题", "建议与提问"])
    for sheet, heading, kind, column in (
        ("差评按话题", "话题", "complaint", "topic"),
        ("差评按话题", "问题", "complaint", "issue"),
        ("建议与提问", "建议", "request", "issue"),
    ):
        counts = opinions[opinions["kind"] == kind].groupby(column)["row"].nunique().to_dict()
        assert counts.items() <= Counter(book[sheet][heading]).items()
    assert book["差评按话题"]["原行号"].nunique() == ROWS
