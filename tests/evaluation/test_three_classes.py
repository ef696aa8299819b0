"""Middle ratings are kept wherever a flag, a renaming or the model has a place for them."""

import json

import pandas as pd
import pytest

import baobian

SAID = {"5": "非常好吃", "3": "马马虎虎", "三星": "也就那样", "1": "难吃死了"}
GUESSED = {"5": "好评", "3": "中评", "三星": "中评", "1": "差评"}


@pytest.fixture(autouse=True)
def rated(tmp_path):
    rows = [
        (dish + text, stars, GUESSED[stars], "好评")
        for dish in ("米饭", "面条", "饺子")
        for stars, text in SAID.items()
    ]
    frame = pd.DataFrame(rows, columns=["评论", "评分", "three", "two"])
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.drop(columns="评论").to_csv(tmp_path / "bare.csv", index=False)


@pytest.mark.parametrize(
    ("flags", "counts"),
    [
        ("", {"negative": 3, "positive": 3}),
        ("--three-classes", {"negative": 3, "neutral": 6, "positive": 3}),
        ("--map 3=neutral", {"negative": 3, "neutral": 6, "positive": 3}),
        ("--map 3=negative", {"negative": 9, "positive": 3}),
        ("--map neutral=negative", {"negative": 9, "positive": 3}),
        ("--three-classes --map 三星=", {"negative": 3, "neutral": 3, "positive": 3}),
    ],
)
def test_training_keeps_the_middle_when_asked(run, flags, counts):
    said = run(f"train a.csv --rating 评分 --algorithm nb -o m {flags}").err
    assert baobian.load("m").card_["class_counts"] == counts
    assert "no row has it" not in said
    assert ("--three-classes" in said) == (not flags)


@pytest.mark.parametrize(
    ("line", "rows"),
    [
        ("evaluate a.csv -m m", 12),
        ("tune a.csv -m m -o tuned --min-recall neutral=0.9 --min-recall negative=0.9", 12),
        ("compare a.csv -m m", 12),
        ("evaluate a.csv", 6),
        ("evaluate a.csv --cv 2 --algorithm nb --three-classes", 12),
        ("compare a.csv --cv 2 --algorithm nb --three-classes", 12),
        *(
            (f"evaluate {file} --predicted {flags}", rows)
            for file in ("a.csv", "bare.csv")
            for flags, rows in {"three": 12, "two": 6, "two --map 3=negative": 12}.items()
        ),
    ],
)
def test_measuring_keeps_the_middle_for_three_classes(run, line, rows):
    run("train a.csv --rating 评分 --algorithm nb --three-classes -o m")
    assert json.loads(run(f"{line} --rating 评分 --json").out)["rows"] == rows
