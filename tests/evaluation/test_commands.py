import json

import pandas as pd
import pytest

import baobian
from tests.evaluation.made_up import comments


@pytest.fixture(autouse=True)
def files(run):
    """Put `rows.csv` and `model` where the commands run."""
    texts, labels = comments(seed=1)
    table = pd.DataFrame(
        {"评论": texts, "label": labels, "大模型": "差评", "店铺": ["甲", "乙"] * 60}
    )
    table["日期"] = [f"2025/{1 + row % 3}/{1 + row % 28}" for row in range(120)]
    table.replace({"negative": "差评", "positive": "好评"}).to_csv("rows.csv", encoding="gbk")
    baobian.CommentClassifier().fit(*comments()).save("model")


def test_evaluate_prints_what_the_library_measures(run):
    expected = baobian.evaluate(baobian.load("model"), *comments(seed=1))
    printed = json.loads(run("evaluate rows.csv -m model --json").out)
    for key in ("rows", "accuracy", "macro_f1", "majority_baseline", "confusion", "per_class"):
        assert printed[key] == expected[key]
    assert f"{expected.accuracy:.2%}" in run("evaluate rows.csv -m model --by 店铺 --beta 2").out


def test_dates_are_grouped_by_month(run):
    printed = json.loads(run("evaluate rows.csv --cv 2 --with 店铺 --by 日期 --json").out)
    assert list(printed["by"]) == ["2025-01", "2025-02", "2025-03"]


def test_another_systems_column_is_scored_with_or_without_the_comments(run, tmp_path):
    printed = json.loads(run("evaluate rows.csv --predicted 大模型 --json").out)
    assert printed["per_class"]["差评"]["recall"] == 1
    (tmp_path / "bare.csv").write_text("label,llm,p\na,a,0.9\nb,a,0.6\nb,b,0.8\nb,,\n", "utf-8")
    out, _ = run("evaluate bare.csv --predicted llm --score p --json --report r.html")
    assert (json.loads(out)["rows"], json.loads(out)["accuracy"]) == (4, 0.5)


def test_costs_read_the_same_from_flags_and_from_a_file(run, tmp_path):
    (tmp_path / "costs.csv").write_text("实际,好评,差评\n好评,0,1\n差评,10,0\n", "utf-8")
    for cost in ("差评=10", "negative:positive=10", "costs.csv"):
        assert "Cost per row" in run(f"tune rows.csv -m model -o tuned --cost {cost}").out
        assert baobian.load("tuned").operating_point_.costs == ((0, 10), (1, 0))


def test_capacity_is_a_share_of_the_days_rows(run):
    out, _ = run("tune rows.csv -m model -o tuned --capacity 50 --daily-rows 500 --json")
    assert json.loads(out)["goal"] == {"max_flagged": 0.1}


def test_compare_crosses_features_with_side_columns_beside_saved_models(run):
    features = ["--features", "tokens=words", "--features", "tokens=characters ngram_range=[1,2]"]
    rest = "--with 店铺 -m model --cv 2 --json --report r.html"
    printed = json.loads(run("compare", "rows.csv", *features, *rest.split()).out)
    names = {each["name"] for each in printed["results"]}
    assert len(names) == 5
    assert {"model", "nb tokens=words", "nb tokens=words +店铺"} <= names


def test_compare_warns_when_the_test_file_was_trained_on(run):
    out, err = run("compare rows.csv --test rows.csv --algorithm fusion --algorithm nb")
    assert "highest accuracy" in out
    assert "trained on 120 of these 120" in err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate rows.csv --by 城市", "no column '城市'"),
        ("evaluate rows.csv --algorithm nb", "--cv"),
        ("evaluate rows.csv --score 店铺", "--predicted"),
        ("evaluate rows.csv --predicted label --label label", "--label"),
        ("evaluate rows.csv --predicted 大模型 --score 店铺", "'甲'"),
        ("evaluate rows.csv --report rows.csv", "overwrite"),
        ("tune rows.csv -m model -o out", "no goal"),
        ("tune rows.csv -m model -o out --min-recall negative=most", "'most'"),
        ("tune rows.csv -m model -o out --min-recall 1 --min-precision 1", "nearest reachable"),
        ("tune rows.csv -m model -o out --cost 10", "LABEL=X"),
        ("tune rows.csv -m model -o out --capacity 10", "--daily-rows"),
        ("compare rows.csv --features words", "--features"),
        ("compare rows.csv --test rows.csv --cv 3", "not both"),
    ],
)
def test_a_mistake_exits_with_2_and_writes_nothing(run, tmp_path, command, message):
    out, err = run(command, code=2)
    assert out == ""
    assert message in err
    assert not (tmp_path / "out").exists()


def test_a_threshold_is_set_with_no_file_and_then_reported_on(run, tmp_path):
    said = run("tune -o set.baobian --threshold 差评=0.3").out
    assert said.startswith("A row is negative when that has a probability of 0.3 or more.")
    (tmp_path / "two.csv").write_text("评论,label\n送得太慢了,差评\n真的很好吃,好评", "utf-8")
    printed = json.loads(run("evaluate two.csv -m set.baobian --report report.html --json").out)
    assert printed["tuning"]["thresholds"] == {"negative": 0.3}
    assert 'id="current" checked' in (tmp_path / "report.html").read_text("utf-8")
    assert "--threshold LABEL=X alone" in run("tune -o no.baobian --min-recall 0.9", code=2).err
