"""A topic file and a label file that the page of 0.2.0 wrote, for a model-written export."""

from pathlib import Path

import pytest

import baobian
from tests.server.running import client_of, finished

FILES = Path(__file__).parent / "files-0.2.0"


@pytest.fixture(scope="module")
def analysis():
    return baobian.analyze(FILES / "export.csv", topics=(FILES / "topics.txt").read_text("utf-8"))


def topics_of(analysis, opening):
    """Return the topics of the clauses that open with these words, or "" for none."""
    texts = analysis.comments["text"].tolist()
    return {
        topic if isinstance(topic, str) else ""
        for row, start, topic in analysis.opinions[["row", "start", "topic"]].to_numpy()
        if texts[row][start:].startswith(opening)
    }


@pytest.mark.parametrize(
    ("opening", "topic"),
    [
        ("会员卡根本用不了", "会员卡"),  # 词
        ("储值的钱", "会员卡"),
        ("自提点太难找", "自提"),
        ("排了两个小时", "自提"),  # -(甲|乙)*
        ("喝完就头晕", "健康与安全"),  # under the topic's old name
        ("酒店房间味道", "异味"),  # [词 词]
    ],
)
def test_a_topic_files_words_give_their_topics(analysis, opening, topic):
    assert topics_of(analysis, opening) == {topic}


@pytest.mark.parametrize(
    ("opening", "topic"),
    [("取货码", "自提"), ("包装破损", "包装"), ("汤的味道", "异味")],  # ~词, ~ alone, [词 词]
)
def test_a_topic_file_withholds_what_it_ruled_out(analysis, opening, topic):
    found = topics_of(analysis, opening)
    assert found and topic not in found


def test_a_topic_files_corrections_rename_and_hide_issues(analysis):
    counts = {issue.name: issue.count for issue in analysis.summary.issues}
    assert counts["配送慢"] >= 6
    assert [name for name in counts if "快递" in name or "客服" in name] == []


def test_a_label_file_is_imported_whole():
    with client_of(baobian.load()) as client:
        export, labels = ((FILES / name).read_bytes() for name in ("export.csv", "labels.csv"))
        upload = finished(client, client.post("/v1/uploads?name=export.csv", content=export))
        route = f"/v1/uploads/{upload['id']}"
        finished(client, client.post(f"{route}/analysis", json={}))
        response = client.post(f"{route}/importing?kind=labels", content=labels)
        imported = finished(client, response)["importing"]
    assert {each["row"]: each["label"] for each in imported["labels"]} == {
        **dict.fromkeys([0, 39], "negative"),
        **dict.fromkeys([38, 42], "neutral"),
        **dict.fromkeys([36, 40, 43], "positive"),
    }
