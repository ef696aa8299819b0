"""Shapes that crawlers, back offices and corpora give to their files."""

import json
import threading

import pytest

from baobian.classifier.streaming import _map_in_order
from baobian.errors import InputError
from baobian.tables import read_comments, select_examples, write_table
from baobian.tables.parsing.cells import as_texts
from baobian.tables.parsing.labels import match_labels
from baobian.tables.parsing.ratings import parse_ratings
from baobian.text.placeholders import is_placeholder
from tests.tables.files import COMMENTS, columns, read, workbook

A, B, C = COMMENTS
RECORDS = [{"content": text, "score": 5} for text in COMMENTS]
MOMENTS = [
    {"type": "moment", "moment": {"bio": A * 9, "review": {"score": score, "body": {"text": text}}}}
    for score, text in zip([5, 1, 4], COMMENTS, strict=True)
]

HOLDERS = {
    "a call": f"fetchJSON_comment98({json.dumps({'comments': RECORDS})});\n",
    "indented records": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "indented pages": "".join(
        json.dumps({"comments": page}, indent=1) for page in (RECORDS[:2], RECORDS[2:])
    ),
    "a comma after each line": "".join(json.dumps(record) + ",\n" for record in RECORDS),
    "joined JSON Lines": "".join(f"\ufeff{json.dumps(record)}\n" for record in RECORDS),
    "joined CSV": f"\ufeff评论,评分\n{A},5\n\ufeff评论,评分\n{B},1\n{C},4\n",
    "pandas' split": json.dumps(
        {"columns": ["id", "评论"], "index": [0, 1, 2], "data": list(enumerate(COMMENTS))}
    ),
    "pandas' series": f",0\n0,{A}\n1,{B}\n2,{C}\n",
}


@pytest.mark.parametrize("kind", HOLDERS)
def test_the_comments_are_found_as_a_script_saved_them(kind):
    assert read(HOLDERS[kind]).texts == COMMENTS


def test_printed_dictionaries_are_not_taken_for_comments():
    with pytest.raises(InputError, match="Python dictionaries"):
        read("\n".join(map(str, RECORDS)))


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_a_nested_comment_and_rating_are_found_again_in_any_output(tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    write_table(out, lambda: [read(json.dumps(MOMENTS)).rows])
    found = select_examples(read_comments(out))
    assert (found.texts, found.labels) == (COMMENTS, ["positive", "negative", "positive"])


def test_a_header_of_two_lines_gives_its_lower_names():
    rows = [["序号", "评价内容", "评分", ""], ["", "", "口味", "总分"], [1, A, 4, 5]]
    found = read(workbook(明细=rows))
    assert columns(found) == {"序号": [1], "评价内容": [A], "口味": [4], "总分": [5]}


def test_a_first_row_without_a_comment_is_no_second_header():
    assert read(f"评论,评分,\n,5,补录\n{A},5,\n{B},1,\n").texts == ["", A, B]


def test_numbered_names_are_a_header():
    with pytest.raises(InputError, match=f"意见一: '{A}'"):
        read(f"意见一,意见二\n{A},{B}\n{B},{C}\n{C},{A}\n")


@pytest.mark.parametrize("labels", [["1", "0", "1"], ["好评", "差评", "好评"]])
def test_an_unquoted_comma_does_not_push_a_comment_into_the_labels(labels):
    texts = [A, "太慢,凉了,还洒了", C]
    lines = [f"{text},{label}" for text, label in zip(texts, labels, strict=True)]
    found = read("\n".join(["review,label", *lines, f"{B},{labels[1]}"]))
    assert columns(found) == {"review": [*texts, B], "label": [*labels, labels[1]]}


def test_a_tab_separated_corpus_keeps_its_open_quotes():
    assert read(f'label\ttext\n1\t{A}\n0\t"{B}\n1\t{C}\n').texts == [A, f'"{B}', C]
    assert read(f'label\ttext\n1\t{A}\n0\t"{B}\n{C}"\n1\t{C}\n').texts == [A, f"{B}\n{C}", C]


def test_a_digit_and_a_space_before_every_comment_is_its_label():
    assert columns(read(f"1 {A}\n-1 {B}\n" * 5, "a.txt")) == {
        "label": ["1", "-1"] * 5,
        "text": [A, B] * 5,
    }


def test_the_rating_is_offered_beside_aspects_that_look_like_labels():
    with pytest.raises(InputError, match="星级: '5'"):
        select_examples(read(f"评论,环境,服务,星级\n{A},好,一般,5\n{B},差,差,1\n"))


def test_words_for_one_sentiment_are_one_class_unless_there_are_other_labels():
    assert match_labels(["正面", "好评", "正面", "負面"]) == ["正面", "正面", "正面", "負面"]
    assert match_labels(["满意", "好评", "催单"]) == ["满意", "好评", "催单"]


def test_a_rating_may_spell_out_its_scale():
    assert parse_ratings(["4.0 颗星，最多 5 颗星", "8分（满分10分）"]).stars == [4, 4]


def test_a_note_that_only_stars_were_given_is_filler():
    assert is_placeholder(["该用户仅打分，未评价"]).all()


def test_floats_are_shown_the_same_the_second_time():
    assert as_texts([0.25, 2.0, None, float("nan")] * 2) == ["0.25", "2", "", ""] * 2


def test_two_jobs_work_at_once_and_keep_the_order():
    both = threading.Barrier(2, timeout=30)

    def work(batch):
        both.wait()
        return batch

    assert list(_map_in_order(work, range(6), 2)) == list(range(6))
