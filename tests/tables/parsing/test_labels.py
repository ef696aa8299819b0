import pytest

from baobian.errors import InputError
from baobian.tables import parse_ratings, select_examples
from baobian.tables.parsing.labels import clean_labels, match_labels
from tests.tables.files import read

SENTIMENT = ["negative", "positive"]


def test_spellings_of_a_label_are_one_label():
    assert clean_labels(["Spam", "Spam", "SPAM ", "ｓｐａｍ", "\u200bspam"]) == ["Spam"] * 5
    assert clean_labels([1, 1.0, "1.0", "１", " +1"]) == ["1"] * 5


def test_a_full_stop_makes_no_new_label():
    assert clean_labels(["差评", "差评。", "差评", "差评.", "。"]) == ["差评"] * 4 + ["。"]
    assert match_labels(["negative.", "好评。"], SENTIMENT) == SENTIMENT


def test_different_labels_stay_as_they_were_typed():
    labels = ["1.1", "1.10", "01", "1", "none", "退款（已发货）"]
    assert clean_labels(labels) == labels


def test_blank_and_missing_labels_are_none():
    assert clean_labels([None, " ", float("nan"), "#N/A"]) == [None] * 4


@pytest.mark.parametrize(
    "pair", [("差评", "好评"), ("負面", "正面"), ("NEG", "pos"), ("消极", "积极")]
)
def test_sentiment_words_match_in_both_directions(pair):
    assert match_labels(pair, SENTIMENT) == SENTIMENT
    assert match_labels(SENTIMENT, pair) == list(pair)


def test_numbers_need_a_mapping():
    with pytest.raises(InputError, match="meant by the file"):
        match_labels(["0", "1"], SENTIMENT)
    assert match_labels(["0", "1"], SENTIMENT, {"0": "差评", "1.0": "positive"}) == SENTIMENT
    assert match_labels(["0", "1"], [0, 1]) == [0, 1]


def test_a_rare_unknown_class_is_kept_with_a_warning(caplog):
    assert match_labels(["a"] * 30 + ["c"], ["a", "b"])[-1] == "c"
    assert "no label c" in caplog.text


def test_a_mistyped_mapping_is_refused_however_rare_its_label():
    with pytest.raises(InputError, match="postive"):
        match_labels(["差评"] * 30 + ["1"], SENTIMENT, {"1": "postive"})


@pytest.mark.parametrize(
    ("cells", "stars"),
    [
        ([4, 4.0, "4.0", "４", "4分", "四星", "4颗星", "4 stars", "4.0 out of 5 stars"], 4),
        (["★★☆☆☆", "⭐️⭐️", "两星", "star2", "allstar20 rating", "sml-str20", "较差", "4/10"], 2),
        (["力荐", "五星好评", "好评", "star50", "10/10"], 5),
        (["star10", "很差", "差评", "一星"], 1),
        (["四星半", "4,5", "star45"], 4.5),
        (["", None, "0", "未评分", "n/a", float("inf"), "2026-01-01"], None),
    ],
)
def test_ratings_as_platforms_write_them(cells, stars):
    assert parse_ratings(cells).stars == [stars] * len(cells)


@pytest.mark.parametrize("cells", [[5, 3, 2], [8, 5, 4], [45, 30, 10], [92, 60, 20]])
def test_the_column_shows_its_scale(cells):
    assert parse_ratings(cells).labels == ["positive", "neutral", "negative"]


def test_a_typo_does_not_change_the_scale():
    ratings = parse_ratings([5] * 10 + [4, 1, 55])
    assert (ratings.scale, ratings.stars[-1]) == (5, None)


def test_each_skipped_row_has_a_reason():
    content = (
        "评分,评论\n5,很好\n3,还行\n5,系统默认好评\n1,\n,不错\n五毛,便宜\n1,太慢\n4,很快\n2,难吃"
    )
    examples = select_examples(read(content))
    assert examples.labels == ["positive", "negative", "positive", "negative"]
    assert examples.skipped == {
        "middle rating": [3],
        "placeholder, the platform's filler": [4],
        "empty comment": [5],
        "no rating": [6],
        "unreadable rating": [7],
    }


def test_zeros_and_ones_are_not_ratings():
    with pytest.raises(InputError, match="Use label="):
        select_examples(read("score,评论\n1,很好\n0,太慢\n,一般\n1,好吃"), rating="score")
