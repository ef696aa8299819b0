"""Topic files, which are converted to a codebook."""

import pandas as pd
import pytest

from baobian.analysis.issues.codebook_workbook import write_codebook
from baobian.analysis.issues.topic_file import parse_topic_file
from baobian.errors import InputError
from tests.released.test_released_files import FILES
from tests.stand_ins import CRASHES, FAST, LOGIN, analyze

ALL = CRASHES + LOGIN + FAST


def test_corrections_merge_and_hide_issues_however_they_are_worded_this_time():
    merged = analyze(ALL, topics="软件闪退、没法登录 -> 用不了").summary
    assert [(x.name, x.count > len(CRASHES)) for x in merged.issues] == [("用不了", True)]
    assert {topic.name for topic in merged.topics} == {"性能与稳定", "账号与登录"}
    hidden = analyze(ALL, topics="软件闪退 → ~").summary
    assert [issue.name for issue in hidden.issues] == ["登录不上"]
    assert hidden.complaints == merged.complaints


def test_a_correction_of_praise_is_a_strength():
    (strength,) = analyze(ALL, topics="物流很快 -> 次日达").summary.strengths
    assert strength.name == "次日达"


def test_an_example_sentence_teaches_a_topic():
    summary = analyze(ALL, topics="账号组 / Accounts：“怎么都登录不了”", lang="en").summary
    assert [issue.topic for issue in summary.issues] == ["Performance and stability", "Accounts"]


def test_a_users_topic_takes_a_word_from_a_general_one():
    summary = analyze(["客服太差了", "发货太慢了"], topics="在线客服：客服、在线").summary
    assert {topic.name for topic in summary.topics} == {"在线客服", "配送物流"}


@pytest.mark.parametrize("name", ["性能与稳定", "故障与卡顿"])
def test_a_general_topic_can_be_switched_off(name):
    summary = analyze(["总是闪退", "发货太慢了"], topics=f"{name}: ~").summary
    assert [topic.name for topic in summary.topics] == ["配送物流"]


def test_the_codebook_of_a_stored_topic_file_does_all_that_the_file_did(tmp_path):
    export, topics = FILES / "export.csv", (FILES / "topics.txt").read_text("utf-8")
    first = analyze(export, topics=topics)
    write_codebook(first.book, tmp_path / "codebook.xlsx", "zh")
    for given in (None, topics):  # a job may go on passing the file
        again = analyze(export, codebook=tmp_path / "codebook.xlsx", topics=given)
        pd.testing.assert_frame_equal(again.opinions, first.opinions)
        assert len(again.codebook) == len(first.codebook)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("配送: 快递\n物流 发货", "Line 2 of the topic file"),
        ("\n\n配送: 太(慢|晚", "Line 3 of the topic file.*brackets"),
        ("配送: " + "(一|二|三|四)" * 6, "spellings"),
        ("太慢 ->", "both sides"),
        ("# 空的", "no words"),
    ],
)
def test_a_faulty_topic_file_is_refused_with_the_reason(text, message):
    with pytest.raises(InputError, match=message):
        parse_topic_file(text)
