from pathlib import Path

import pandas as pd
import pytest

import baobian
from tests.samples import reviews, three_classes
from tests.shared import corpus, shared


def write(name, texts, labels, **columns):
    pd.DataFrame({"text": texts, "label": labels, **columns}).to_csv(name, index=False)


@pytest.fixture
def plain(run):
    reviews().to_csv("rows.csv", index=False)
    run("train rows.csv -o old")


def test_corrections_alone_are_not_passed_off_as_a_test(run, plain):
    write("fixes.csv", ["好吃得不得了呢", "服务真是好极了呢"], ["negative"] * 2)
    out = run("update fixes.csv -m old -o new").out
    assert "Not measured" in out and "cross-validated" not in out
    assert baobian.load("new").predict(["好吃得不得了呢"])[0] == "差评"


def test_a_fair_sample_is_cross_validated(run):
    corpus("takeaway", "test").sample(120, random_state=0).to_csv("week.csv", index=False)
    assert "cross-validated" in run("update week.csv -o new").out


def test_a_clearly_worse_model_is_written_only_by_force(run, plain):
    praise = reviews().query("label == '好评'").text.drop_duplicates()
    write("wrong.csv", praise + "，回头见", "差评")
    write("test.csv", praise + "，回头见啦", "好评")
    refused = run("update wrong.csv -m old -o new --test test.csv", code=2)
    assert "clearly worse" in refused.err and "--force" in refused.err
    assert "test.csv" in refused.out and not Path("new").exists()
    run("update wrong.csv -m old -o new --test test.csv --force")
    assert Path("new").exists()


def test_it_never_tests_on_training_rows_nor_writes_over_its_input(run, plain):
    write("fixes.csv", ["好吃得不得了呢"], ["差评"])
    assert "every comment" in run("update fixes.csv -m old -o new --test rows.csv", code=2).err
    run("update fixes.csv -m old -o rows.csv --test rows.csv", code=2)
    assert "is a folder" in run("update fixes.csv -m old -o .", code=2).err


def test_side_columns_are_kept_though_one_file_lacks_them(run, shop_model):
    write("a.csv", ["这家真的很顶"], ["差评"], 店铺="东门店", 价格=20)
    write("b.csv", ["发票怎么开呢", "能开发票吗"], ["发票"] * 2)
    run("update", "a.csv", "b.csv", "-m", shop_model, "-o", "new")
    new = baobian.load("new")
    assert new.side_names == ["店铺", "价格"] and len(new.classes_) == 3
    assert new.predict(pd.read_csv("a.csv"))[0] == "差评"


def test_train_joins_files_that_spell_their_labels_differently(run):
    rows = reviews()
    rows.to_csv("a.csv", index=False)
    write(
        "b.csv",
        [rows.text[0], "这家真的很顶"],
        ["负面" if rows.label[0] == "好评" else "正面", "正面"],
    )
    assert "2 of b.csv" in run("train a.csv b.csv -o model").err  # the conflict names its file
    model = baobian.load("model")
    assert (model.classes_.tolist(), model.card_["rows"]) == (["好评", "差评"], len(rows) + 2)


TEACHING = ["update week.csv -m old -o new", "train week.csv --start-from old -o new"]


def write_ratings(name):
    rows = three_classes()
    stars = rows.label.map({"好评": 5, "咨询": 3, "差评": 1})
    pd.DataFrame({"text": rows.text + name[0], "rating": stars}).to_csv(name, index=False)


@pytest.mark.parametrize("command", TEACHING)
def test_a_model_of_three_classes_goes_on_learning_from_middle_ratings(run, command):
    write_ratings("rows.csv")
    write_ratings("week.csv")
    run("train rows.csv --three-classes -o old")
    assert "updated with" in run(command).out
    assert baobian.load("new").card_["class_counts"]["neutral"] > 0


def test_ratings_do_not_add_two_classes_to_a_model_of_stars(run):
    write_ratings("rows.csv")
    run("train rows.csv --label rating -o old")
    assert "--label" in run("update rows.csv -m old -o new", code=2).err


@pytest.mark.parametrize("command", TEACHING)
def test_a_weeks_file_may_lack_the_side_columns(run, shop_model, command):
    Path(shop_model).rename("old")
    write("week.csv", ["这家真的很顶"], ["差评"])
    assert "treated as missing" in run(command).err
    assert baobian.load("new").side_names == ["店铺", "价格"]


def test_new_side_columns_never_cost_a_class(run):
    rows = three_classes()
    rows.to_csv("rows.csv", index=False)
    week = rows[rows.label != "咨询"]
    write("week.csv", week.text + "呢", week.label, shop="东门店")
    run("train rows.csv -o old")
    assert "No row has the class '咨询'" in run(f"{TEACHING[1]} --with shop").err
    new = baobian.load("new")
    assert (len(new.classes_), new.side_names, new.side_columns) == (3, [], None)
    assert "Warning" not in run("classify rows.csv -m new").err


def test_it_shows_how_much_of_a_new_class_is_found(run, plain):
    write("week.csv", ["发票怎么开", "能开发票吗", "要开发票"], "发票")
    write("test.csv", ["发票还没开", "真的很好吃呀"], ["发票", "好评"])
    out = " ".join(run(f"{TEACHING[0]} --test test.csv").out.split())
    assert "recall of 发票 1 0.00% 100.00%" in out


@pytest.mark.parametrize("command", ["evaluate", "tune --min-recall 0.9 -o tuned"])
def test_folds_are_not_passed_off_as_an_updated_model(run, plain, command):
    write("week.csv", ["这家真的很顶"], ["差评"])
    run(TEACHING[0])
    assert "a different model" in run(f"{command} rows.csv -m new --cv 2", code=2).err
    assert not Path("tuned").exists()
    run(f"{command} rows.csv -m old --cv 2")
    for model, can_fold in (("old", True), ("new", False)):
        said = run(f"{command} rows.csv -m {model}").err
        assert "flatters" in said and ("--cv" in said) == can_fold


def test_folds_cannot_repeat_an_update_of_a_model_that_started_from_another():
    rows = reviews()
    started = baobian.CommentClassifier(start_from="builtin").fit(rows.text, rows.label)
    with pytest.raises(baobian.InputError, match="a different model"):
        baobian.evaluate(started.update(["这家真的很顶"], ["差评"]), rows.text, rows.label, cv=2)


def test_folds_tune_a_model_only_on_its_own_rows(run, plain):
    write("other.csv", reviews().text + "回头见", reviews().label)
    said = run("tune other.csv -m old -o tuned --min-recall 0.9 --cv 2", code=2).err
    assert "trained on 0 of" in said and not Path("tuned").exists()


def test_analyze_asks_whether_an_added_class_is_a_complaint(run):
    folder = shared("cases/defaults")
    run("update", str(folder / "new_class.csv"), "-o", "new")
    asked = run("analyze", str(folder / "slow_reviews.csv"), "-m", "new", "-o", "out", code=2).err
    assert "配送慢" in asked and "--complaint" in asked and not Path("out").exists()
    complaints = ["negative", "配送慢"]
    found = baobian.analyze(folder / "slow_reviews.csv", baobian.load("new"), complaint=complaints)
    assert found.comments.predicted.isin(complaints).sum() == 6


@pytest.mark.parametrize("command", TEACHING)
def test_swapped_labels_are_written_only_by_force(run, plain, command):
    rows = reviews()[:40]
    write("week.csv", rows.text + "，回头见", rows.label.map({"好评": "差评", "差评": "好评"}))
    assert "look swapped" in run(command, code=2).err and not Path("new").exists()
    run(f"{command} --force")
    assert Path("new").exists()


@pytest.mark.parametrize("command", TEACHING)
def test_a_class_that_overlaps_the_old_ones_is_not_written(run, command):
    baobian.load().save("old")
    texts = corpus("takeaway", "test").sample(20, random_state=0).text
    write("week.csv", [*texts, "很好吃", "太难吃"], ["随便"] * 20 + ["positive", "negative"])
    assert "is not learned" in run(command, code=2).err and not Path("new").exists()


def test_a_new_class_is_measured_without_a_test_file(run):
    out = " ".join(
        run("update", str(shared("cases/defaults/new_class.csv")), "-o", "new").out.split()
    )
    assert float(out.split("Recall of 配送慢, cross-validated 36 ")[1].split("%")[0]) > 80


def test_rules_claim_no_agreement_after_an_update(run, plain):
    write("week.csv", ["这家真的很顶"], ["差评"])
    run(TEACHING[0])
    out = run("rules -m new").out
    assert "updated or tuned since" in out and "agrees" not in out
