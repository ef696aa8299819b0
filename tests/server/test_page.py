"""The analyst's page in Chromium, in both languages."""

import csv
import re

import openpyxl
import pytest
from playwright.sync_api import expect
from pptx import Presentation

import baobian
from baobian.analysis.issues.codebook_table import read_codebook
from tests.browser import chromium, opened
from tests.server.analyst import EXPORT, MARKUP, PATIENCE, Analyst, warm_server
from tests.server.running import ROWS, TOKEN, gbk_csv, served, xlsx
from tests.stand_ins import CRASHES, FAST, LOGIN, SLOW, TABLET

PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
TITLES = {"zh": "评论分析报告", "en": "Comment analysis"}
in_one_language = pytest.mark.parametrize("analyst", ["zh"], indirect=True)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def url(model):
    with warm_server(model) as url:
        yield url


@pytest.fixture(params=["zh", "en"])
def analyst(request, browser, url):
    lang, refused = request.param, "Failed to load resource"
    with opened(f"{url}/?lang={lang}", browser=browser, tolerated=refused) as page:
        analyst = Analyst(page, lang, request.node.name)
        analyst.reach("upload")
        yield analyst
        page.unroute_all(behavior="ignoreErrors")
        if id := page.evaluate("baobian.state.tab.upload"):
            page.request.delete(f"{url}/v1/uploads/{id}")


def labelled(analyst, count, **how):
    analyst.analyse()
    analyst.open("review")
    return analyst.label(count, **how)


def own_labels(workbook):
    """Return every comment in the workbook, with any label that it shows as the analyst's."""
    with workbook.open("rb") as file:
        header, *rows = openpyxl.load_workbook(file).worksheets[-1].values
    records = [dict(zip(header, row, strict=True)) for row in rows]
    english = {"差评": "negative", "好评": "positive"}
    return {
        each["留言内容"]: each.get("label", english.get(each.get("人工标注"))) for each in records
    }


def test_the_real_command_from_the_keyboard_on_a_phone_with_a_token(browser, model):
    with (
        served(BAOBIAN_TOKEN=TOKEN) as server,
        opened(f"{server.url}/", width=390, browser=browser) as page,
    ):
        analyst = Analyst(page, "zh", "phone")
        page.fill("#token", TOKEN)
        page.keyboard.press("Enter")
        analyst.reach("upload")
        with page.expect_file_chooser() as chooser:
            analyst.press("#file")
        book = xlsx(说明=[["导出说明"]], 留言=EXPORT)
        chooser.value.set_files({"name": "十月.xlsx", "mimeType": "", "buffer": book})
        from_columns_to_new_model(analyst, model)


def test_the_main_path_in_english_on_a_phone(browser, url, model):
    with opened(f"{url}/?lang=en", width=390, browser=browser) as page:
        analyst = Analyst(page, "en", "phone-en")
        analyst.reach("upload")
        analyst.drop()
        from_columns_to_new_model(analyst, model)


def from_columns_to_new_model(analyst, served_model):
    page = analyst.page
    analyst.reach("columns")
    chosen = [page.input_value(f"[name={role}]") for role in ("text", "date", "rating", "by")]
    assert chosen == ["留言内容", "留言时间", "评分", "门店"]
    assert MARKUP in page.inner_text("#preview")
    analyst.press("#choices button")
    analyst.reach("report")
    expect(analyst.report.locator("h1")).to_have_text(TITLES[analyst.lang])
    analyst.report.locator("#words").fill("太慢了")
    expect(analyst.report.locator("#reader mark").first).to_have_text("太慢了")
    analyst.reach("frame")
    analyst.report.locator("#reader-close").click()
    page.focus("#report h2")
    assert MARKUP in own_labels(analyst.download("comments.xlsx"))
    analyst.report.locator(".findings a").last.click()
    analyst.report.locator("#rate").click()
    expect(analyst.report.locator("#reader li").first).to_be_visible()
    for step in ("issues", "sample", "review"):
        analyst.open(step)

    assert page.is_disabled("#retrain")
    for key in ("1", "ArrowLeft", "Delete"):
        page.keyboard.press(key)
    analyst.has_labelled(0)
    first, *_ = analyst.label(21)
    analyst.press("#retrain")
    analyst.reach("result")
    assert re.findall(r"\d+", page.inner_text("#basis")) == ["14", "7"]
    model = baobian.load(analyst.download("model.baobian"))
    assert model.has_seen([first]).all()
    assert model.card_["started_from"] == served_model.card_


def test_labels_belong_to_their_comments_and_survive_an_uploads_expiry(analyst):
    page = analyst.page
    analyst.drop()
    analyst.reach("columns")
    page.select_option("[name=date]", "")
    analyst.run("#choices button")
    with page.expect_response("**/keep") as kept:
        page.reload()
        analyst.reach("report")
        analyst.open("review")
    assert kept.value.ok
    analyst.label(5)

    page.request.delete(analyst.upload_url)
    page.click("#apply")
    analyst.sees("#problem", "标注和问题调整还保存", "still has your labels")
    analyst.reach("upload")
    analyst.drop(gbk_csv([ROWS[0], *ROWS[150:230]]))  # under the same name
    analyst.reach("columns")
    assert page.input_value("[name=date]") == "留言时间"
    analyst.run("#choices button")
    analyst.open("review")
    analyst.has_labelled(0)

    analyst.drop()
    analyst.run("#yes", "columns")
    assert page.input_value("[name=date]") == ""
    analyst.run("#choices button")
    analyst.open("review")
    analyst.has_labelled(5)


def test_nothing_goes_unasked_or_before_its_replacement_is_read(analyst):
    page = analyst.page
    labelled(analyst, 3)
    upload = analyst.upload_url
    analyst.drop(PICTURE, "截图.png")
    analyst.sees("dialog", "截图.png")
    analyst.reach("asking")
    page.keyboard.press("1")
    page.keyboard.press("Escape")
    page.click("#delete")
    page.click("#no")
    analyst.drop(PICTURE, "截图.png")
    page.click("#yes")
    analyst.sees("#problem", "是图片", "is a picture")
    analyst.has_labelled(3)
    assert page.request.get(upload).ok

    page.click("#delete")
    analyst.run("#yes", "upload")
    assert page.request.get(upload).status == 404
    assert page.evaluate("localStorage.length") == 0


def test_a_report_and_its_model_stay_until_another_file_or_sheet_is_analysed(analyst):
    page = analyst.page
    analyst.analyse(xlsx(十月=EXPORT, 十一月=ROWS[:41]), "留言.xlsx")
    analyst.open("review")
    for _ in range(3):
        page.keyboard.press("3")
    analyst.label(15)
    analyst.run("#retrain", "result")
    analyst.sees("#basis", "不是差评", "not a complaint")
    assert re.findall(r"\d+", page.inner_text("#basis")) == ["12", "6"]
    first = analyst.upload_url

    analyst.drop(
        gbk_csv([["序号", "留言内容"], *([row, "此用户没有填写评价。"] for row in range(5))])
    )
    analyst.run("#yes", "columns")
    page.click("#choices button")
    expect(page.locator("#problem")).to_be_visible(timeout=PATIENCE)
    page.reload()
    analyst.run("#return")
    assert analyst.upload_url == first and page.request.get(f"{first}/files/model.baobian").ok

    analyst.open("columns")
    page.select_option("[name=sheet]", "十一月")
    page.click("#yes")
    analyst.sees("#recognised", "40")
    assert page.request.get(f"{first}/files/model.baobian").ok
    analyst.run("#choices button")
    assert page.request.get(first).status == 404 and page.is_hidden("#return")


def test_a_change_of_columns_keeps_the_labels_and_the_new_model_and_old_figures_say_so(analyst):
    page = analyst.page
    labelled(analyst, 18)
    analyst.run("#retrain", "result")
    analyst.run("[data-update=retrained]")
    analyst.open("columns")
    page.select_option("[name=text]", "门店")
    analyst.run("#choices button")
    analyst.sees("#made-with", "“留言内容”列做的 18 条", "“留言内容” (18) are kept")
    analyst.open("columns")
    page.select_option("[name=text]", "留言内容")
    page.select_option("[name=more]", "门店")
    page.select_option("[name=by]", "")
    analyst.run("#choices button")
    analyst.sees("#report h2", "已用新模型", "with the new model")
    analyst.open("review")
    analyst.has_labelled(18)

    page.keyboard.press("ArrowLeft")
    analyst.label(30)
    analyst.open("result")
    analyst.sees("#relabelled", "又改过标注", "have changed since")
    analyst.open("review")
    analyst.run("#retrain", "result")
    assert page.is_hidden("#relabelled")
    analyst.open("report")
    analyst.sees("#report h2", "过时", "out of date")
    analyst.sees("#outdated", "新模型", "the new model")
    analyst.run("#outdated button")
    assert page.is_hidden("#outdated")
    analyst.open("result")
    analyst.run("[data-update=original]")
    analyst.sees("#made-with", "原模型", "not your new one")


def test_the_analysts_labels_win_and_can_be_downloaded_and_imported(analyst):
    page = analyst.page
    given = labelled(analyst, 12, wrongly=True)
    analyst.open("report")
    assert given.items() <= own_labels(analyst.download("comments.xlsx")).items()
    analyst.open("review")
    saved = analyst.download("labels.csv").read_bytes()
    rows = list(csv.DictReader(saved.decode("utf-8-sig").splitlines()))
    assert {row["留言内容"]: row["label"] for row in rows} == given

    analyst.drop(gbk_csv([EXPORT[0], *EXPORT[:0:-1]]))  # the same comments, upside down
    analyst.run("#yes", "columns")
    analyst.run("#choices button")
    analyst.open("review")
    analyst.import_("labels", gbk_csv([["留言内容", "label"], ["别的评论", "差评"]]))
    analyst.sees("#problem", "对不上", "No label in")
    analyst.import_("labels", saved)
    analyst.sees("#done", "12")
    analyst.run("#apply")
    assert given.items() <= own_labels(analyst.download("comments.xlsx")).items()
    assert page.is_hidden("#outdated")


def test_an_unreadable_file_gets_its_cause(analyst):
    book = xlsx(留言=EXPORT)
    for content, zh, en in [
        (b"", "是空的", "is empty"),
        (book[: len(book) // 2], "没有下载完整", "is damaged"),
        ("评论\n好\n".encode() * 9000 + "慢".encode()[:2], "可能不完整", "cut short"),
    ]:
        analyst.drop(content)
        expect(analyst.page.locator("#problem")).to_contain_text(
            zh if analyst.lang == "zh" else en, timeout=PATIENCE
        )
        analyst.reach("upload")


def test_after_an_empty_sheet_another_can_be_chosen(analyst):
    page = analyst.page
    analyst.drop(xlsx(十月=EXPORT, 备注=[], 十一月=ROWS[:41]), "留言.xlsx")
    analyst.reach("columns")
    page.select_option("[name=sheet]", "备注")
    analyst.sees("#problem", "工作表“备注”是空的", "Sheet '备注'")
    analyst.reach("columns")
    page.select_option("[name=sheet]", "十一月")
    analyst.sees("#recognised", "40")


def test_language_back_reload_and_a_lost_network_just_work(analyst):
    page, other = analyst.page, {"zh": "en", "en": "zh"}[analyst.lang]
    labelled(analyst, 2)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    asked = page.text_content("#asked")
    page.reload()
    analyst.reach("labelling")
    assert page.text_content("#asked") == asked

    page.click("#apply")
    page.context.set_offline(True)
    analyst.sees("#offline", "正在自动重试", "Still trying")
    page.context.set_offline(False)
    analyst.reach("report")
    assert page.is_hidden("#offline")

    analyst.report.locator(".findings a").last.click()
    page.evaluate("history.back()")  # within the report, so the page does not navigate
    expect(analyst.report.locator(":target")).to_have_count(0)
    for section in ("labelling", "report"):
        page.go_back()
        analyst.reach(section)
    expect(analyst.report.locator("h1")).to_have_text(TITLES[analyst.lang])
    page.click("#language")
    expect(analyst.report.locator("h1")).to_have_text(TITLES[other], timeout=PATIENCE)
    page.go_back()
    expect(analyst.report.locator("h1")).to_have_text(TITLES[analyst.lang], timeout=PATIENCE)


def test_a_reload_while_a_new_file_is_read_loses_neither(analyst):
    page = analyst.page
    analyst.analyse()
    page.route(lambda url: re.search(r"/uploads/[\w-]+$", url), lambda route: None, times=1)
    analyst.drop(b"", "空.csv")
    with page.expect_request(re.compile(r"/uploads/[\w-]+$")):
        page.click("#yes")
    page.reload()
    analyst.sees("#problem", "空.csv")
    expect(analyst.report.locator("h1")).to_have_text(TITLES[analyst.lang])


def test_twenty_failed_or_abandoned_uploads_lock_nobody_out(analyst, url):
    requests = analyst.page.request
    for content in [PICTURE, gbk_csv(ROWS[:3])] * 10:
        id = requests.post(f"{url}/v1/uploads", data=content).json()["id"]
        while requests.get(f"{url}/v1/uploads/{id}").json()["job"]["state"] == "running":
            analyst.page.wait_for_timeout(10)
    analyst.drop()
    analyst.reach("columns")


def test_a_typed_comment_gets_one_sentence_and_its_phrases_marked(analyst):
    page, comment = analyst.page, f"😋{MARKUP}，客服态度恶劣，包装精美"
    at = comment.index("态度")
    phrases = [
        {"start": at, "end": at + 4, "weight": 2},
        {"start": len(comment) - 2, "end": len(comment), "weight": -1},
    ]
    page.fill("#comment", comment)
    page.keyboard.press("Enter")
    analyst.reach("answer")
    assert page.text_content("#evidence") == comment
    assert re.fullmatch(r"[^\d。.]*“.+”[。.]", page.inner_text("#reason"))

    def fixed_phrases(route):
        result = route.fetch().json()["results"][0] | {"predicted": "negative", "phrases": phrases}
        route.fulfill(json={"results": [result]})

    page.route("**/v1/classify", fixed_phrases)
    page.keyboard.press("Enter")
    expect(page.locator("#evidence mark")).to_have_text(["态度恶劣", "精美"])
    analyst.sees("#reason", "虽然提到“精美”，仍判为差评", "because of “态度恶劣”, despite “精美”")


def test_a_sample_labelled_with_an_input_method_on_narrows_the_rate(analyst):
    page = analyst.page
    analyst.analyse()
    before = analyst.summary["complaint_rate"]
    analyst.open("sample")
    page.keyboard.press("ArrowRight")
    analyst.sees("#position", "第 1 /", "1 of")
    for key, code in [("Process", "Digit1"), ("２", "Digit2"), ("Process", "Numpad3")]:
        page.dispatch_event("#question", "keydown", {"key": key, "code": code, "keyCode": 229})
    analyst.has_labelled(3)
    analyst.label(97)
    analyst.run("#apply")
    analyst.sees("#made-with", "抽检的 100 条", "sample of 100")
    after = analyst.summary["complaint_rate"]
    assert (after["method"], after["audited"]) == ("audit", 100)
    assert after["high"] - after["low"] < before["high"] - before["low"]


FEEDBACK = [*CRASHES, *LOGIN, *SLOW, *FAST, "广告太多", "全是广告"]
FOUND = {"配送慢": 6, "闪退": 5, "登录不上": 4}


def export(texts=FEEDBACK):
    return gbk_csv([["评论"], *([text] for text in texts)])


@pytest.fixture
def editor(analyst):
    analyst.analyse(export())
    analyst.open("issues")
    assert analyst.counts == FOUND
    return analyst


def rename(analyst, old, new):
    with analyst.editing():
        analyst.issue(old).locator("> input").fill(new)
        analyst.page.keyboard.press("Enter")


def merge(analyst, name, into):
    with analyst.editing():
        analyst.issue(name).locator("> select").select_option(label=into)


def reported(analyst):
    return {issue["name"]: issue["count"] for issue in analyst.summary["issues"]}


def test_a_merge_outlasts_renaming_and_hiding_and_reaches_the_report(editor):
    merge(editor, "登录不上", "闪退")
    assert editor.counts == {"配送慢": 6, "闪退": 9}
    rename(editor, "闪退", "<b>不能用</b>")
    assert editor.page.evaluate("document.activeElement.value") == "<b>不能用</b>"
    for count in None, 9:
        with editor.editing():
            editor.issue("<b>不能用</b>").get_by_role("checkbox").click()
        assert editor.counts == {"配送慢": 6, "<b>不能用</b>": count}
    editor.open("report")
    editor.sees("#outdated", "问题清单", "the issues")
    editor.run("#outdated button")
    assert reported(editor) == {"<b>不能用</b>": 9, "配送慢": 6}
    assert editor.page.is_hidden("#outdated")
    expect(editor.report.locator("body")).to_contain_text("<b>不能用</b>")


@in_one_language
def test_an_issue_is_split_unless_it_is_one_thing_and_edits_are_undone(editor):
    editor.issue("登录不上").locator("> button").click()
    editor.sees("#problem", "拆不开")
    merge(editor, "登录不上", "闪退")
    with editor.editing():
        editor.issue("闪退").locator("> button").click()
    assert editor.counts == FOUND
    for counts in {"配送慢": 6, "闪退": 9}, FOUND:
        with editor.editing():
            editor.page.click("#undo")
        assert editor.counts == counts
    assert editor.page.is_disabled("#undo")


@in_one_language
def test_an_added_issue_is_counted_and_a_moved_comment_becomes_its_example(editor):
    editor.page.fill("#add [name=issue]", "广告多")
    with editor.editing():
        editor.page.keyboard.press("Enter")
    editor.sees("#done", "已添加“广告多”，共 2 条")
    expect(editor.page.locator(".issue mark")).to_have_count(0)  # all are new, so none stands out
    editor.issue("闪退").locator("summary").click()
    with editor.editing():
        editor.page.get_by_label("把“总是闪退”移到").select_option(label="广告多")
    assert editor.counts == FOUND | {"闪退": 4, "广告多": 3}
    with editor.download("codebook.xlsx").open("rb") as file:
        examples = {entry.issue: entry.examples for entry in read_codebook(file).issues}
    assert examples["广告多"] == ("广告多", "总是闪退") and "总是闪退" not in examples["闪退"]
    assert reported(editor) == editor.counts


@in_one_language
def test_the_slides_are_downloaded_with_the_latest_edits(editor):
    rename(editor, "配送慢", "送得太晚")
    editor.open("report")
    with editor.download("slides.pptx").open("rb") as file:
        titles = [slide.shapes.title.text for slide in Presentation(file).slides]
    assert titles[:3] == [TITLES["zh"], "主要发现", "反映最多的问题是“送得太晚”"]


@in_one_language
def test_edits_outlast_the_upload_and_the_codebook_serves_next_week(editor):
    page = editor.page
    rename(editor, "闪退", "=崩溃")
    page.request.delete(editor.upload_url)
    page.reload()
    editor.reach("upload")
    editor.analyse(export())
    assert reported(editor)["=崩溃"] == 5
    editor.open("issues")
    saved = editor.download("codebook.xlsx").read_bytes()

    editor.drop(export([*CRASHES[:2], *TABLET]), "十一月.csv")
    editor.run("#yes", "columns")
    page.set_input_files("[name=codebook]", {"name": "清单.xlsx", "mimeType": "", "buffer": saved})
    editor.run("#choices button")
    editor.open("issues")
    assert editor.counts == {"配送慢": 0, "=崩溃": 2, "登录不上": 0, "支持平板": 3}
    rename(editor, "配送慢", "物流慢")
    expect(page.locator(".issue mark")).to_have_count(1)
    expect(editor.issue("支持平板").locator("mark")).to_have_text("新")


@in_one_language
def test_a_topic_file_or_an_own_list_replaces_the_codebook_and_a_bad_one_does_not(editor):
    editor.import_("codebook", "闪退、登录不上 -> 不能用\n".encode("gbk"), "topics.txt")
    editor.sees("#done", "topics.txt")
    assert editor.counts == {"不能用": 9, "配送慢": 6}
    editor.import_("codebook", gbk_csv([["问题", "说明"], ["卡顿", "#NAME?"]]), "坏.csv")
    editor.page.click("#yes")
    editor.sees("#problem", "坏.csv")
    assert editor.counts == {"不能用": 9, "配送慢": 6}
    editor.import_("codebook", xlsx(分类=[["问题", "负责人"], ["广告多", "运营部"]]), "分类.xlsx")
    editor.page.click("#yes")
    editor.sees("#done", "分类.xlsx")
    rename(editor, "广告多", "广告太多")
    with editor.download("codebook.xlsx").open("rb") as file:
        first = read_codebook(file).entries[0]
    assert (first.issue, first.notes) == ("广告太多", {"负责人": "运营部"})
    assert editor.counts == FOUND | {"广告太多": 2}


@in_one_language
def test_the_changes_that_the_browser_kept_before_there_were_codebooks_still_apply(editor):
    editor.page.evaluate(
        """(corrections) => baobian.changeWork((work) =>
        Object.assign(work, {codebook: undefined, topics: "", corrections}))""",
        {"闪退": "崩溃", "登录不上": None},
    )
    editor.open("columns")
    editor.run("#choices button")
    assert reported(editor) == {"配送慢": 6, "崩溃": 5}


@in_one_language
def test_a_report_from_a_day_on_counts_only_those_days_after_an_edit_too(analyst):
    rows = [[f"2026-10-{day:02}", text] for day, text in enumerate(FEEDBACK, start=1)]
    analyst.drop(gbk_csv([["日期", "评论"], *rows]))
    analyst.reach("columns")
    analyst.page.fill("[name=since]", "2026-10-04")
    analyst.run("#choices button")
    analyst.open("issues")
    rename(analyst, "闪退", "崩溃")
    assert analyst.counts == {"配送慢": 6, "崩溃": 2, "登录不上": 4}
    analyst.run("#issues [data-update]")
    assert reported(analyst)["崩溃"] == 2
