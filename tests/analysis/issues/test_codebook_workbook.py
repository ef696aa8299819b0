"""Which `codebook.xlsx` a later analysis may replace."""

import openpyxl
import pandas as pd
import pytest

from baobian.analysis.issues.codebook_table import read_codebook
from baobian.analysis.issues.codebook_workbook import refuse_losing_codebook, write_codebook
from baobian.errors import OutputError
from baobian.report.analysis import write_analysis
from tests.stand_ins import CRASHES, SLOW, analyze

LISTED = pd.DataFrame({"issue": ["闪退"]})


@pytest.fixture(scope="module")
def drafted():
    return analyze(SLOW + CRASHES)


def test_a_draft_is_replaced_and_an_edited_one_only_by_what_was_made_from_it(drafted, tmp_path):
    write_analysis(analyze(SLOW, topics="闪退 -> 崩溃"), tmp_path)
    first, second = drafted.codebook["id"]
    renamed = drafted.rename(first, "送得慢")
    for result in (drafted, renamed, renamed, renamed.hide(second)):
        write_analysis(result, tmp_path)
    for other in (drafted, renamed):
        with pytest.raises(OutputError, match="codebook="):
            write_analysis(other, tmp_path, force=True)
    assert read_codebook(tmp_path / "codebook.xlsx").find(second).hidden


def test_one_made_from_an_own_list_is_replaced_only_by_a_run_with_that_list(drafted, tmp_path):
    write_codebook(analyze(SLOW, codebook=LISTED).book, path := tmp_path / "codebook.xlsx", "zh")
    refuse_losing_codebook(read_codebook(LISTED), path)
    with pytest.raises(OutputError):
        refuse_losing_codebook(drafted.book, path)


def test_a_result_that_amended_its_codebook_is_written_again_until_somebody_saves_that(tmp_path):
    LISTED.to_excel(path := tmp_path / "codebook.xlsx", index=False)
    result = analyze(SLOW + CRASHES, codebook=path)
    for each in (result, result, result := result.add("广告多")):
        write_analysis(each, tmp_path)
    assert [x.issue for x in read_codebook(path).entries] == ["闪退", "配送慢", "广告多"]
    openpyxl.load_workbook(path).save(path)
    with pytest.raises(OutputError):
        write_analysis(result, tmp_path)
