import re
import shlex

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import baobian
from baobian.evaluation import evaluate_predictions
from baobian.report.evaluation import comparison_page, evaluation_page
from baobian.report.page import write
from benchmarks.evaluation import simulate
from tests.browser import chromium, opened, scrolls_sideways
from tests.evaluation.made_up import comments, echo_model, spelled

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def simulated(labels, rows=1500, **options):
    shares = np.full(len(labels), 1 / len(labels))
    truth, probabilities = simulate(np.random.default_rng(0), rows, shares, 2)
    model = echo_model(labels[:2])
    model.classes_ = np.array(labels, dtype=object)
    return baobian.evaluate(model, spelled(probabilities), model.classes_[truth], **options)


def saved(html, folder):
    write(html, folder / "report.html")
    return folder / "report.html"


def test_the_slider_shows_the_librarys_figures(tmp_path, browser):
    result = simulated(["angry", "happy", "sad"])
    with opened(saved(evaluation_page(result, "en"), tmp_path), browser=browser) as page:
        page.fill("#miss", "10")
        for label in result.labels:
            page.select_option("#class", label=label)
            for threshold in (0, 0.007, 0.29, 0.57, 0.93):
                page.fill("#threshold", f"{threshold:g}")
                expected = result.at_threshold(threshold, label)
                shown = {name: f"{expected[name]:,}" for name in ("tp", "fp", "fn", "tn")}
                shown |= {
                    name: f"{expected[name]:.1%}" for name in ("precision", "recall", "accuracy")
                }
                shown["cost"] = f"{10 * expected['fn'] + expected['fp']:,}"
                assert {name: page.inner_text(f"#{name}") for name in shown} == shown
        page.click("#cheapest")
        counts = [result.at_threshold(step / 1000, "sad") for step in range(1001)]
        lowest = min(10 * each["fn"] + each["fp"] for each in counts)
        assert page.inner_text("#cost") == f"{lowest:,}"

        page.goto("about:blank")
        page.go_back()
        expect(page.locator("#cost")).to_have_text(f"{lowest:,}")
        assert page.inner_text("#threshold-value") == f"{float(page.input_value('#threshold')):.3f}"


def test_the_slider_starts_at_the_model_and_its_accuracy_is_that_of_tuning(tmp_path, browser):
    truth, probabilities = simulate(np.random.default_rng(0), 400, np.full(4, 0.25), 1.5)
    model, sample = (
        echo_model(list("abcd")),
        (spelled(probabilities), np.array(list("abcd"))[truth]),
    )
    result = baobian.evaluate(model, *sample)
    with opened(saved(evaluation_page(result, "en"), tmp_path), browser=browser) as page:
        for label in "db":
            page.select_option("#class", label=label)
            assert page.inner_text("#tp") == str(result.per_class[label]["tp"])
            assert page.inner_text("#accuracy") == f"{result.accuracy:.1%}"
            assert not page.is_visible("#apply")
            page.fill("#threshold", "0.9")
            accuracy = baobian.tune(model, threshold={label: 0.9}).score(*sample)
            assert float(page.inner_text("#accuracy")[:-1]) == pytest.approx(
                100 * accuracy, abs=0.06
            )


def test_the_copied_command_applies_the_slider(run, tmp_path, browser):
    texts, labels = comments(200, noise=0.2)
    baobian.CommentClassifier("nb").fit(*comments(seed=1, noise=0.3)).save(tmp_path / "m.baobian")
    codes = [int(label == "negative") for label in labels]
    pd.DataFrame({"评论": texts, "判": codes}).to_csv(tmp_path / "九月 样本.csv", index=False)
    reading = ["--label", "判", "--map", "1=negative", "--map", "0=positive"]
    run("evaluate", "九月 样本.csv", "-m", "m.baobian", *reading, "--report", "report.html")
    with opened(tmp_path / "report.html", browser=browser) as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.fill("#threshold", "0.2")
        found, false_alarms = (int(page.inner_text(name)) for name in ("#tp", "#fp"))
        page.click("#copy")
        expect(page.locator("#copied")).to_be_visible()
        command = page.evaluate("navigator.clipboard.readText()")
        page.fill("#threshold", "1")
        assert not page.is_visible("#apply")
    run(*shlex.split(command)[1:])
    before, after = (
        baobian.evaluate(baobian.load(name), texts, labels).per_class["negative"]
        for name in ("m.baobian", "tuned.baobian")
    )
    assert before["tp"] < found == after["tp"] and after["fp"] == false_alarms
    assert command == "baobian tune -m m.baobian -o tuned.baobian --threshold negative=0.2"


@pytest.mark.parametrize(
    ("rows", "right", "warns"), [(1000, 700, True), (1000, 880, False), (10, 8, False)]
)
def test_a_calibration_error_is_warned_of_if_large_and_not_chance(rows, right, warns):
    labels = ["negative"] * right + ["positive"] * (rows - right)
    result = baobian.evaluate(echo_model(), spelled([0.9] * rows), labels)
    assert ('id="miscalibrated"' in evaluation_page(result)) == warns


def test_markup_in_comments_labels_and_groups_shows_as_text(tmp_path, browser):
    texts, labels = comments()
    labels = [HOSTILE if label == "negative" else label for label in labels]
    model = baobian.CommentClassifier().fit(texts, labels)
    quoted = f"太难吃了{HOSTILE}送得太慢"
    result = baobian.evaluate(model, [quoted, *texts], ["positive", *labels], by=[HOSTILE] * 121)
    with opened(
        saved(evaluation_page(result, subject=HOSTILE), tmp_path), width=390, browser=browser
    ) as page:
        assert quoted in page.locator("blockquote").all_inner_texts()
        assert page.locator("blockquote mark.for").count() > 0
        assert HOSTILE in page.locator("#class option").all_inner_texts()
        assert page.locator("img").count() == 0
        assert not scrolls_sideways(page)


def test_with_118_classes_the_worst_and_the_most_confused_come_first():
    result = simulated([f"意图{number:03}" for number in range(118)], rows=600)
    html = evaluation_page(result, "en")
    assert (
        html.index("The weakest classes") < html.index("confused pairs") < html.index("Confusion m")
    )
    assert html.partition('id="confusion"')[2].partition("</table>")[0].count("<tr>") == 11
    assert len(html.encode()) < 1e6
    rows = re.findall(r'<th>(意图\d+)</th>\s*<td class="number">.*?"taken">(.*?)</td>', html, re.S)
    assert len(rows) == 118
    for label, cell in rows:
        counts = dict(zip(result.labels, result.confusion[result.labels.index(label)], strict=True))
        del counts[label]
        named = {other: int(count) for other, count in re.findall(r"(意图\d+) \((\d+)\)", cell)}
        assert named.items() <= counts.items()
        assert list(named.values()) == sorted(filter(None, counts.values()), reverse=True)[:3]


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_page_without_scores_has_warnings_and_no_slider(lang):
    result = evaluate_predictions(["差评", None], ["差评", "差评"], texts=["慢", "半个\ud83d"])
    html = evaluation_page(result, lang)
    assert html.count('class="caution"') == len(result.warnings) > 0
    assert "<script" not in html


def test_the_comparison_overlays_a_curve_for_each_model(tmp_path, browser):
    comparison = baobian.compare({"fusion": "fusion", HOSTILE: "nb"}, *comments(), cv=2)
    assert "no clear difference" in comparison_page(comparison, "en")
    with opened(saved(comparison_page(comparison), tmp_path), width=390, browser=browser) as page:
        assert page.locator("polyline").count() == 2
        assert HOSTILE in page.locator(".legend li").all_inner_texts()
        assert not scrolls_sideways(page)
