"""baobian.spark against real PySpark, whose Python workers are processes of their own."""

import importlib.util
import json
import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian import CommentClassifier, InputError
from baobian.errors import NotFittedError
from baobian.evaluation.sample import read_labels
from baobian.report.analysis import write_analysis
from baobian.spark import (
    analysing,
    classify,
    confusion_matrix,
    frames,
    labels,
    scoring,
    train,
    training,
)
from tests import stand_ins
from tests.classifier.tagging.made_up import BOTH, tagged
from tests.shared import missing

pytestmark = [
    pytest.mark.xdist_group("spark"),  # one JVM
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"),
]

FILLER = "此用户未填写评价内容"
DISHES = ["米饭", "面条", "烤鸭", "奶茶", "饺子"]
PRAISE = [dish + remark for dish in DISHES for remark in ("很好吃，送得很快", "不错👍", "很香")]
COMPLAINTS = [dish + remark for dish in DISHES for remark in ("太难吃了", "凉了，送得太慢")]
USABLE = [(text, "好评") for text in [*PRAISE, "棒", "棒"]] + [(c, "差评") for c in COMPLAINTS]
NO_TEXT = [(None, "好评"), ("", "差评"), (" \u3000\n", "中评"), (None, None)]
NO_LABEL = [("汉堡还行", None), ("薯条一般", " "), ("ᚠᚢᚦ", "N/A")]
ROWS = [*USABLE, *NO_TEXT, *NO_LABEL, (FILLER, "好评")]
TEXTS, LABELS = map(list, zip(*ROWS, strict=True))


@pytest.fixture(scope="module")
def session():
    has_java = shutil.which("java") or os.environ.get("JAVA_HOME")
    if not (importlib.util.find_spec("pyspark") and has_java):
        missing("needs the spark extra and Java 17")
    from pyspark.sql import SparkSession

    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # starts fast
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.execution.arrow.maxRecordsPerBatch": 7,
        "spark.sql.session.timeZone": "+08:00",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.master("local[2]").config(map=options).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def reviews(session):
    """ROWS, in two partitions of several batches, and an empty one."""
    frame = frame_of(session, text=TEXTS, label=LABELS).coalesce(2)
    return frame.union(session.range(0, 1, 1, 1).where("id < 0").selectExpr("'a'", "'b'"))


@pytest.fixture(scope="module")
def model():
    return CommentClassifier().fit(*zip(*USABLE, strict=True))


def frame_of(session, **columns):
    from pyspark.sql.pandas.types import from_arrow_schema

    table = pa.table(columns)  # Spark 3.5 takes no Arrow table
    rows = [tuple(row.values()) for row in table.to_pylist()]
    return session.createDataFrame(rows, from_arrow_schema(table.schema))


def contents(model_file):
    with zipfile.ZipFile(model_file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return members | {"model.json": json.loads(members["model.json"])}


def assert_same_results(classified, expected):
    *_, predicted, confidence, status = zip(*classified.collect(), strict=True)
    assert list(predicted) == expected["predicted"].tolist()
    assert list(status) == expected["status"].tolist()
    assert [value is None for value in confidence] == expected["confidence"].isna().tolist()
    np.testing.assert_array_equal(np.array(confidence, float), expected["confidence"])


def test_the_built_in_model_answers_as_on_one_machine(reviews):
    expected = baobian.load().classify(TEXTS)
    assert {"ok", "empty", "placeholder"} <= set(expected["status"])
    classified = classify(reviews)
    assert classified.columns == ["text", "label", "predicted", "confidence", "status"]
    assert_same_results(classified, expected)


def test_a_model_file_is_needed_only_on_the_driver(reviews, model, tmp_path):
    model.save(path := tmp_path / "模型.baobian")
    classified = classify(reviews, path, text="text")
    path.unlink()
    assert "unknown" in set(model.classify(TEXTS)["status"])
    assert_same_results(classified, model.classify(TEXTS))


def test_each_worker_is_a_process_that_opens_the_model_once(session, model):
    frame = session.range(0, 60, 1, 6).selectExpr("'很好吃' AS text")
    scorer = scoring._Scorer(frame, model, None)

    def opened(batches):
        from baobian.spark import scoring

        for _ in batches:
            scorer.decide(["很好吃"], None)
            copy = scoring._unpack(scorer.packed.value)
            copy.uses = getattr(copy, "uses", 0) + 1
            yield pa.record_batch({"process": [os.getpid()], "uses": [copy.uses]})

    rows = frame.mapInArrow(opened, "process long, uses long").collect()
    processes = {row.process for row in rows}
    assert os.getpid() not in processes
    assert len(processes) < 6
    assert sum(row.uses == 1 for row in rows) == len(processes)


def test_the_model_is_broadcast_and_not_sent_with_each_task(reviews, monkeypatch):
    from pyspark import cloudpickle

    sizes = []

    def measured(self, function, schema):
        sizes.append(len(cloudpickle.dumps(function)))
        return map_in_arrow(self, function, schema)

    map_in_arrow = type(reviews).mapInArrow
    monkeypatch.setattr(type(reviews), "mapInArrow", measured)
    classify(reviews)
    confusion_matrix(reviews)
    assert len(sizes) == 2
    assert max(sizes) < 20_000 < len(pickle.dumps(baobian.load()))


def test_a_session_that_cannot_broadcast_still_classifies(reviews, model, monkeypatch):
    monkeypatch.setattr(frames, "context_of", lambda frame: None)
    assert_same_results(classify(reviews, model), model.classify(TEXTS))


@pytest.mark.parametrize("shop", ["'东门' COLLATE UTF8_LCASE", "array('东门' COLLATE UTF8_LCASE)"])
def test_a_collated_column_never_loses_the_rows(session, model, shop):
    if session.version < "4":
        pytest.skip("collations came with Spark 4")
    frame = session.sql(f"SELECT '太难吃了' AS text, {shop} AS shop")
    if session.version == "4.0.0":
        assert frame.collect() == []  # with no baobian in it
        with pytest.raises(InputError, match="Column 'shop' has a collation"):
            classify(frame, model)
        frame = frame.withColumn("shop", frame.shop.cast("string"))
    assert [row.predicted for row in classify(frame, model).collect()] == ["差评"]


def test_collated_comments_and_labels_are_measured(session, reviews, model):
    if session.version < "4":
        pytest.skip("collations came with Spark 4")
    collated = reviews.selectExpr(*(f"{c} COLLATE UTF8_LCASE AS {c}" for c in reviews.columns))
    assert confusion_matrix(collated, model).equals(confusion_matrix(reviews, model))


def test_a_frame_with_no_rows_gains_the_columns(reviews, model):
    classified = classify(reviews.where("length(text) > 99"), model)
    assert classified.collect() == []
    assert [kind for _, kind in classified.dtypes[2:]] == ["string", "double", "string"]


def test_columns_of_any_name_and_type_come_back_unchanged(session, model):
    names = ["评论.内容 (`新`)", "predicted", "Status", "x", "x", "input_0", "column_0", "*"]
    frame = session.sql(
        "SELECT '太难吃了', 'mine', 9007199254740993L, array(1, NULL), named_struct('a', 1.50), "
        "timestamp'2026-01-01 00:30:00', map('k', X'FF'), NULL"
    ).toDF(*names)
    classified = classify(frame, model, text=names[0])
    assert classified.columns == [*names, "predicted_2", "confidence", "status_2"]
    assert classified.schema.fields[:-3] == frame.schema.fields
    assert classified.first()[:-2] == (*frame.first(), "差评")


def test_damaged_bytes_and_numbers_are_read_as_comments(session, model):
    frame = session.sql("SELECT concat('太难吃了', string(X'FF')) AS text, 666 AS number")
    classified = classify(frame, model, text=["text", "number"]).drop("text")
    assert_same_results(classified, model.classify(["太难吃了\ufffd\n666"]))


def test_side_columns_joined_texts_and_numeric_classes_are_as_on_one_machine(session):
    random = np.random.default_rng(0)
    minutes, shops, days = random.integers(0, 2, (3, 300))
    table = pd.DataFrame(
        {
            "评论": random.choice(["米饭", "面条", None], 300),
            "追评": random.choice(["到了", "", None], 300),
            "分钟": pd.array(np.where(random.random(300) < 0.1, None, 20 + 60 * minutes), "Int64"),
            "店铺": np.array(["东门", "西门"])[shops],
            "时间": [datetime(2026, 1, 1, 1 + 8 * day) for day in days],
        }
    )
    model = CommentClassifier(text=["评论", "追评"], side_columns=["分钟", "店铺", "时间"])
    model.fit(table, (minutes + shops + days >= 2).astype(int))
    table = table[:40]
    expected = model.classify(table)
    assert (model.predict(table) != model.predict(table["评论"])).any()
    zoned = table.assign(时间=table["时间"].dt.tz_localize("+08:00"))
    frame = frame_of(session, **pa.table(zoned).to_pydict())
    assert dict(frame.dtypes)["时间"] == "timestamp"
    assert_same_results(classify(frame, model), expected)
    with pytest.raises(InputError, match="no column '店铺'"):
        classify(frame.drop("店铺"), model)


def test_mistakes_are_refused_before_any_job_runs(reviews, model):
    with pytest.raises(InputError, match=r"no column '评论'. Its columns are \['text', 'label'\]"):
        classify(reviews, model, text="评论")
    with pytest.raises(InputError, match="several columns called 'text'"):
        classify(reviews.toDF("text", "text"), model)
    with pytest.raises(InputError, match="array<string>"):
        classify(reviews.selectExpr("array(text) AS text"), model)
    with pytest.raises(InputError, match="Expected a Spark DataFrame, but got pandas"):
        classify(pd.DataFrame({"text": TEXTS}), model)
    with pytest.raises(InputError, match="must be a CommentClassifier or its path"):
        classify(reviews, ["text"])
    with pytest.raises(NotFittedError):
        classify(reviews, CommentClassifier())
    with pytest.raises(InputError, match="both the label and"):
        confusion_matrix(reviews, model, label="text")
    with pytest.raises(InputError, match="weighting=counts"):
        train(reviews, settings={"weighting": "tfidf"})


def test_the_confusion_matrix_is_that_of_evaluate(session, reviews):
    extra = [("太难吃了", " 好评"), ("很好吃", "NEG"), ("还行", "中评"), ("加我微信", "广告")]
    texts, given = map(list, zip(*ROWS, *extra, strict=True))
    matrix = confusion_matrix(reviews.union(frame_of(session, text=texts[-4:], label=given[-4:])))
    expected = baobian.evaluate(baobian.load(), texts, given)
    assert list(matrix.index) == list(matrix.columns) == ["negative", "positive", "广告"]
    assert matrix.to_numpy().tolist() == np.asarray(expected.confusion).tolist()


def test_labels_that_the_model_lacks_are_an_error_until_mapped(session, model):
    frame = frame_of(session, text=["很好吃", "太难吃了", "很香"], label=[1.0, 0.0, np.nan])
    with pytest.raises(InputError, match="Cannot tell which of the model's labels"):
        confusion_matrix(frame, model)
    matrix = confusion_matrix(frame, model, label_map={1: "好评", 0: "差评"})
    assert matrix.to_numpy().tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("chosen", [None, {"tokens": "characters", "ngram_range": [2, 3]}])
def test_training_saves_the_very_model_that_one_machine_does(reviews, chosen, tmp_path):
    labelled = [*USABLE, *NO_TEXT[:2], (FILLER, "好评")]
    local = CommentClassifier("nb", text="text", settings=chosen).fit(*zip(*labelled, strict=True))
    local.save(tmp_path / "local")
    train(reviews, settings=chosen).save(tmp_path / "cluster")
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")
    assert baobian.load(tmp_path / "cluster").classify(TEXTS).equals(local.classify(TEXTS))


def test_a_model_from_the_cluster_has_rules_sees_drift_and_updates(session, run):
    texts = [f"{text}，第{order}单" for order in range(20) for text, _ in USABLE]
    given = [label for _, label in USABLE] * 20
    train(frame_of(session, text=texts, label=given).coalesce(1)).save("cluster.baobian")
    pd.DataFrame({"text": texts}).to_csv("same.csv")
    pd.DataFrame({"text": [f"酒店隔音差，房号{room}" for room in range(300)]}).to_csv("hotel.csv")
    fixes = ["包装漏了一袋子", "骑手态度亲切"]
    pd.DataFrame({"text": fixes, "label": ["差评", "好评"]}).to_csv("fixes.csv")

    rules = json.loads(run("rules -m cluster.baobian --json").out)["rules"]
    assert {rule["label"] for rule in rules} == {"好评", "差评"}
    run("drift same.csv -m cluster.baobian --fail")
    run("drift hotel.csv -m cluster.baobian --fail", code=3)
    run("update fixes.csv -m cluster.baobian -o newer.baobian")
    assert baobian.load("cluster.baobian").predict(fixes).tolist() != ["差评", "好评"]
    newer = baobian.load("newer.baobian")
    assert newer.predict([*fixes, *texts]).tolist() == ["差评", "好评", *given]


def test_unlabelled_comments_never_reach_the_driver(reviews, monkeypatch):
    collected, collect = [], frames.collect

    def recorded(frame):
        table = collect(frame)
        collected.extend(cell for column in table.columns for cell in column.to_pylist())
        return table

    monkeypatch.setattr(frames, "collect", recorded)
    train(reviews)
    assert PRAISE[0] in collected
    assert {text for text, _ in NO_LABEL}.isdisjoint(collected)


def test_a_large_corpus_can_do_without_rare_terms_and_fingerprints(session, monkeypatch, caplog):
    monkeypatch.setattr(training, "_MAX_REMEMBERED", 2)
    frame = frame_of(
        session, a=["米饭好吃", "好吃", "米饭", "面条"], b=[None, None, "难吃", "难吃"]
    )
    frame = frame.selectExpr("*", "int(b IS NULL) AS label")
    model = train(frame, ["a", "b"], min_count=2)
    assert model.model_.terms.vocabulary == ["好吃", "米饭", "难吃"]
    assert model.predict(["好吃", "难吃"]).tolist() == [1, 0]
    assert not model.has_seen(["好吃"]).any()
    assert "too many to remember" in caplog.text


def test_labels_that_cannot_be_learned_from_are_refused(reviews, monkeypatch):
    with pytest.raises(InputError, match="one class is not enough"):
        train(reviews.where("label = '好评'"))
    with pytest.raises(InputError, match="No row has both"):
        train(reviews.limit(0))
    monkeypatch.setattr(labels, "_MAX_SPELLINGS", 5)
    with pytest.raises(InputError, match="over 5 different labels"):
        train(reviews.selectExpr("text", "text AS label"))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sampled_from(["Spam", "spam ", "ｓｐａｍ", "ham", "1", "1.0", None])))
def test_counted_labels_are_matched_as_the_column_itself_is(cells):
    cells = [*cells, "ham"]
    names = labels.match(Counter((cell, 0) for cell in cells), None, None)
    assert [names.get(cell) for cell in cells] == read_labels(cells, None, None)


def test_a_billion_labels_are_matched_by_their_shares(monkeypatch):
    monkeypatch.setattr(labels, "_MINIATURE_ROWS", 1000)
    classes = ["negative", "positive"]
    counts = Counter({("好评", 0): 10**9, ("广告", 0): 3})
    assert labels.match(counts, classes, None) == {"好评": "positive", "广告": "广告"}
    with pytest.raises(InputError, match="广告"):
        labels.match(counts + Counter({("广告", 1): 10**8}), classes, None)


def test_without_pyspark_the_module_imports_and_names_its_extra():
    script = """
import sys
sys.modules["pyspark"] = None
import baobian.spark
for name in baobian.spark.__all__:
    try:
        getattr(baobian.spark, name)(*[None] * (1 + (name == "opinions")))
    except baobian.errors.MissingExtraError as error:
        print(error)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert run.stdout.count(b'pip install ".[spark]"') == 5


def test_runners_up_and_probabilities_equal_the_librarys(reviews):
    model = CommentClassifier().fit([*PRAISE[:4], *COMPLAINTS[:2]], ["a.`b", "A", "a"] * 2)
    classified = classify(reviews, model, top=2, probabilities=True)
    assert classified.columns[5:] == [
        *("predicted_2", "confidence_2", "probability_A", "probability_a_2", "probability_a.`b")
    ]
    rows = classified.collect()
    expected = model.classify([row.text for row in rows], top=2, probabilities=True)
    written = pd.DataFrame([row[2:] for row in rows], columns=expected.columns)
    assert written.round(5).to_csv() == expected.round(5).to_csv()


def test_a_tagger_gives_arrays_as_it_does_locally(session):
    texts, tags = tagged(100)
    tagger = baobian.CommentTagger().fit(texts, tags)
    asked = [BOTH, "你好，在吗", None]
    frame = session.createDataFrame([(text,) for text in asked], "text string")
    result = classify(frame, tagger, probabilities=True)
    assert dict(result.dtypes)["predicted"] == "array<string>"
    both, none, blank = (row.predicted for row in result.collect())
    assert (sorted(both), none, blank) == (["发票", "退货"], [], None)
    with pytest.raises(InputError, match="is a tagger"):
        confusion_matrix(frame, tagger)


def test_the_shops_reply_is_not_classified(session):
    cell = "快递太慢了，差评\n商家回复：亲，非常感谢您的支持和喜爱，祝您生活愉快，期待您再次光临"
    (row,) = classify(frame_of(session, text=[cell])).collect()
    (expected,) = baobian.load().classify([cell]).itertuples()
    assert (row.predicted, row.confidence) == ("negative", pytest.approx(expected.confidence))


def test_a_connect_frame_need_not_be_a_subclass_as_on_spark_3(monkeypatch):
    if not importlib.util.find_spec("pyspark"):
        missing("needs the spark extra")
    connect = SimpleNamespace(DataFrame=type("DataFrame", (), {}))
    monkeypatch.setitem(sys.modules, "pyspark.sql.connect.dataframe", connect)
    frames.check_frame(connect.DataFrame())
    with pytest.raises(InputError, match="Expected a Spark DataFrame"):
        frames.check_frame(pd.DataFrame())


def test_opinions_are_those_of_one_machine(session):
    texts = [
        "送得太慢，味道不错",
        None,
        FILLER,
        "在家兼职，日赚三百，加微信 abc123",
        "希望多放辣<br>商家回复：太好了",
    ]
    codebook = pd.DataFrame({"issue": ["配送慢", "不够辣"], "words": ["-太慢", None]})
    expected = baobian.analyze(
        pd.DataFrame({"评论": texts}), codebook=codebook, discover=False
    ).opinions
    frame = frame_of(session, 评论=texts, kind=range(len(texts)))
    found = pd.DataFrame(
        x.asDict() for x in baobian.spark.opinions(frame, codebook, "评论").collect()
    )
    assert found.loc[0, ["评论", "clause", "issue"]].tolist() == [texts[0], "送得太慢", "配送慢"]
    found = found.rename(columns={"kind": "row", "kind_2": "kind"})[expected.columns]
    pd.testing.assert_frame_equal(found.fillna(""), expected.fillna(""), check_dtype=False)


@pytest.fixture(scope="module")
def export():
    """Ten weeks in three shops, with a burst of crashes, a bad shop, repeats and filler."""
    random = np.random.default_rng(0)
    usual = [
        *stand_ins.SLOW,
        *stand_ins.FAST * 3,
        *stand_ins.TABLET,
        *stand_ins.BARE,
        "物流很快，就是太贵",
    ]
    texts = [
        *random.choice(usual, 400),
        *stand_ins.CRASHES * 8,
        *stand_ins.LOGIN * 8,
        "充电时冒烟了",
        FILLER,
        None,
    ]
    texts += ["这家店的快递实在是太慢了，我足足等了半个月才收到货"] * 4
    pieces = ["".join(map(chr, random.integers(0x4E00, 0x6000, 80))) for _ in range(3)]
    texts += [f"非常好用，第{at}个推荐{pieces[at % 3]}{pieces[at % 3 - 1]}" for at in range(9)]
    days, shops = (
        random.integers(70, size=len(texts)),
        random.choice(["甲店", "乙店", "丙店"], len(texts)),
    )
    days[400:440], shops[400:440], shops[440:472] = 50 + np.arange(40) % 2, "丙店", "乙店"
    times = np.datetime64("2026-01-01", "s") + days * 86400 + random.integers(86400, size=len(days))
    stars = [5 if text in stand_ins.FAST else int(random.integers(1, 4)) for text in texts]
    table = pd.DataFrame(
        {
            "评论": pd.Series(texts, dtype=object),
            "日期": times.astype(str),
            "评分": stars,
            "店铺": shops,
        }
    )
    return pd.concat([table, table[:9]], ignore_index=True)


def figures(part):
    """Drop what comes from the sample, and round what is summed in another order."""
    if isinstance(part, dict):
        sampled = {
            "quotes",
            "examples",
            "things",
            "best_praise",
            "to_fix",
            "warnings",
            "complaint_rate",
        }
        return {key: figures(value) for key, value in part.items() if key not in sampled}
    if isinstance(part, list):
        return list(map(figures, part))
    return float(f"{part:.9g}") if isinstance(part, float) else part


def test_an_analysis_in_parts_has_the_figures_of_one_machine(
    session, export, monkeypatch, tmp_path
):
    monkeypatch.setattr(analysing, "PART_ROWS", 130)
    columns = {"text": "评论", "date": "日期", "rating": "评分", "by": "店铺"}
    frame = frame_of(session, **export.to_dict("list"))
    result = baobian.spark.analyze(frame, pipeline=stand_ins.PIPELINE, **columns)
    expected = stand_ins.analyze(export, codebook=result.book, discover=False, **columns).summary
    summary = result.summary

    assert len(result.comments) < len(export) / 2
    assert (expected.incidents[0].issue, expected.incidents[0].group) == ("闪退", "丙店")
    assert expected.alerts
    assert expected.set_aside["duplicate"] == 9 + 3 + 8
    assert figures(summary.to_dict()) == figures(expected.to_dict())
    assert summary.complaint_rate.raw == expected.complaint_rate.raw
    assert len(summary.incidents[0].examples) == len(expected.incidents[0].examples)
    assert [x.text for x in summary.urgent.examples] == ["充电时冒烟了"]

    page, *_ = write_analysis(result, tmp_path)
    assert f"全部 {len(export)} 行" in page.read_text("utf-8")
    with pytest.raises(InputError, match="only a sample"):
        result.hide(summary.issues[0].id)


def test_a_part_with_no_comment_counts_its_rows():
    job = analysing._Job(["text"], None, None, [], "zh", None)
    batch = pa.record_batch({"input_0": ["", FILLER], "place": [0, 1], "home": [0, 1]})
    batch = batch.append_column("template", pa.array([-1, -1]))
    ((counts,),) = (x["counts"].to_pylist() for x in job.annotate(None, [batch]))
    assert dict(counts) == {"number/rows": 2, "set_aside/empty": 1, "set_aside/placeholder": 1}
