"""The analysis report in Chromium: from each figure to its comments, on paper, and when large."""

import copy
import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from baobian.analysis.issues.codebook import Codebook
from baobian.cli.analyze import EXAMPLE
from baobian.report.analysis import render_analysis
from baobian.report.page import write
from baobian.report.page_data import ENOUGH, embed
from baobian.text.masking import mask
from tests.browser import opened, scrolls_sideways
from tests.report.test_findings import about, numbered
from tests.stand_ins import analyze

HOSTILE = "😀</script><!--<script>alert(1)，太难吃了，电话13912345678"
BAD_SHOP = "<b>'车站\"店"
# Each way in: where it is, and whether it promises marked evidence.
WAYS = {
    ".tile[data-view]": False,
    ".legend [data-view]": False,
    "#urgent .total": True,
    "#issues .issue summary": True,
    "#praise .issue summary": True,
    "#requests p [data-view]": True,
    ".findings b [data-view]": True,
    ".findings li > [data-view]": True,
    "#issues > p [data-view]": True,
    ".issue .about [data-view]": True,
    ".incident span[data-view]": True,
    "#praise .total": True,
    "#requests .total": True,
    "#mismatches .total": True,
    ".incident b": False,
    ".incident .target[data-view]": False,
    "#periods .target": False,
    "#periods td [data-view]": False,
    ".heat [data-view]": True,
    ".topics [data-view]": True,
    "#groups .caution b": False,
    ".groups th [data-view]": False,
    ".groups td small": True,
    ".scorecard [data-view]": True,
}
LISTED = """() => [...document.querySelectorAll("#reader li")].map((item) => ({
  row: Number(item.querySelector(".facts").lastChild.textContent.match(/\\d+/)),
  text: item.querySelector(".text").textContent,
  marks: [...item.querySelectorAll("mark")].map((mark) => mark.textContent),
}))"""


@cache
def analysed(lang):
    """The example, with a bad shop, more risks than are in view, and bursts of two kinds."""
    table = pd.read_csv(EXAMPLE, dtype=str)
    dishes = [a + b for a in ("红烧", "清蒸", "麻辣") for b in ("鱼", "虾", "鸡", "鸭", "蟹")]
    texts = [f"吃了{dish}拉肚子，去了医院" for dish in dishes] + [HOSTILE, "連接太慢，ＷｉＦｉ太差"]
    texts += [f"加热{dish}的时候盒子起火了" for dish in dishes[:7]] + ["希望支持平板"]
    texts += [f"出餐太慢了，买个{dish}排了半天，差评" for dish in dishes]
    added = {"留言内容": texts, "门店": BAD_SHOP, "评分": "1"}
    added["留言时间"] = table["留言时间"].sample(len(texts), random_state=0).tolist()
    bursts = numbered(["摄像头闪退", "摄像头闪退，希望支持平板"] * 15 + about("华新搅拌站"))
    days = ["2026-10-20", "2026-10-21"] * 15 + [f"2026-11-{15 + at // 2}" for at in range(30)]
    parts = table, pd.DataFrame(added), pd.DataFrame({"留言内容": bursts, "留言时间": days})
    drafted = analyze(pd.concat(parts, ignore_index=True), lang=lang)
    book = Codebook(tuple(replace(x, description="打不开") for x in drafted.book.entries))
    ids = [x.id for x in book.issues if x.issue in ("闪退", "支持平板")]
    return drafted.reading.count(book.merge(ids, "平板闪退"))


def lengthened(analysis, padding):
    export = copy.copy(analysis.export)
    export.blanked = [text + padding for text in export.blanked]
    return replace(analysis, reading=replace(analysis.reading, export=export))


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """Show a report in the one page that these tests share."""
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.touch()
    with opened(path) as page:
        session = page.context.new_cdp_session(page)

        def show(analysis, width=1100, media="screen", script=True):
            write(render_analysis(analysis), path)
            session.send("Emulation.setScriptExecutionDisabled", {"value": not script})
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media)
            page.evaluate("history.replaceState(null, '')")
            page.reload()
            return page

        yield show


@pytest.fixture(params=["zh", "en"])
def analysis(request):
    return analysed(request.param)


def listed(page):
    while page.is_visible("#reader-more"):
        page.dispatch_event("#reader-more", "click")
    return page.evaluate(LISTED)


def rows(page):
    return [each["row"] for each in listed(page)]


def counted(analysis):
    export = analysis.export
    facts = {"date": export.dates, "shop": export.groups[0].cells}
    table = analysis.comments.assign(stars=export.stars, likes=export.likes, **facts)
    return table.dropna(subset="stance").set_index("source_row")


def test_each_way_in_opens_as_many_comments_as_it_says(show, analysis):
    page = show(analysis)
    for selector, has_evidence in WAYS.items():
        figure = page.locator(selector).first
        figure.click(timeout=10_000)
        comments = listed(page)
        assert len(comments) == int(figure.get_attribute("data-count")), selector
        assert all(each["marks"] for each in comments) or not has_evidence, selector
        page.keyboard.press("Escape")
        assert not page.is_visible("#reader")
        assert figure.evaluate("figure => figure === document.activeElement"), selector


def test_no_figure_disagrees_with_its_comments(show):
    figures = show(analysed("en")).eval_on_selector_all(
        "[data-view]",
        """figures => figures.map((figure) => {
          figure.dispatchEvent(new Event("click"));
          return [figure.dataset, parseInt(document.querySelector("#reader-count").textContent)];
        }).map(([{ view, count }, found]) => [view, Number(count), found])""",
    )
    assert len(figures) > 100
    assert [figure for figure in figures if figure[1] != figure[2]] == []


@pytest.mark.parametrize("width", [1100, 390])
def test_an_issue_opens_its_own_comments_with_its_own_clauses_marked(show, analysis, width):
    page, comments = show(analysis, width), analysis.comments
    page.locator("#issues .issue summary").first.click()
    opinions = analysis.opinions.query("kind in ('complaint', 'request')")
    own = opinions[opinions["issue"] == analysis.summary.issues[0].name]
    expected = {}
    for row, start, end in own[["row", "start", "end"]].to_numpy():
        number = comments["source_row"][row]
        expected[number] = expected.get(number, "") + mask(comments["text"][row])[start:end]
    assert {each["row"]: "".join(each["marks"]) for each in listed(page)} == expected
    assert not scrolls_sideways(page)
    page.click("#reader .chip")
    assert len(rows(page)) == analysis.summary.analysed
    page.click("#reader-close")
    assert not page.is_visible("#reader")


def test_comments_are_searched_narrowed_and_sorted(show, analysis):
    page, table = show(analysis), counted(analysis)
    page.fill("input[type=search]", "了")
    table = table[table["text"].str.contains("了")]
    assert {each["row"]: set("".join(each["marks"])) for each in listed(page)} == {
        row: {"了"} for row in table.index
    }
    page.select_option("[name=order]", "likes")
    assert table["likes"].fillna(0)[rows(page)].is_monotonic_decreasing
    page.select_option("[name=order]", "newest")
    assert table["date"][rows(page)].is_monotonic_decreasing
    page.select_option("[name=order]", "oldest")
    assert table["date"][rows(page)].is_monotonic_increasing

    table["week"] = table["date"].dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d")
    menus = {"stance": "stance", "stars": "stars", "group0": "shop", "period": "week"}
    for menu, column in menus.items():
        value = table[column].mode()[0]
        page.select_option(f"[name={menu}]", f"{value:g}" if menu == "stars" else value)
        table = table[table[column] == value]
        assert sorted(rows(page)) == table.index.tolist()


def test_markup_stays_text_and_a_phone_number_cannot_be_found(show):
    page = show(analysed("zh"))
    page.fill("#words", "</SCRIPT> alert(1)")
    (comment,) = listed(page)
    assert comment["text"] == HOSTILE.replace("12345678", "*" * 8)
    assert comment["marks"] == ["</script>", "alert(1)"]
    assert BAD_SHOP in page.inner_text("#reader li") and not page.locator("#reader li b").count()
    assert "12345678" not in page.content()


def test_keys_work_with_an_input_method_on(show):
    page = show(analysed("zh"))
    keyboard = page.context.new_cdp_session(page)

    def press(code):
        event = {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229}
        keyboard.send("Input.dispatchKeyEvent", event)

    page.locator(".topics [tabindex='0']").focus()
    press("ArrowRight")
    assert page.locator(".topics [data-view]").nth(1).evaluate("cell => cell.matches(':focus')")
    page.focus("#urgent .total")
    press("Enter")
    urgent = rows(page)
    assert len(urgent) == analysed("zh").summary.urgent.count
    press("Slash")
    keyboard.send(
        "Input.imeSetComposition", {"text": "xia", "selectionStart": 3, "selectionEnd": 3}
    )
    press("Escape")
    assert page.input_value("#words") == "xia" and rows(page) == urgent
    keyboard.send("Input.insertText", {"text": "虾"})
    assert {each["text"].count("虾") for each in listed(page)} == {1}
    page.keyboard.press("Escape")
    assert not page.is_visible("#reader")


def test_an_incident_is_drawn_by_the_day_when_the_trend_is_by_the_month(show):
    analysis = replace(analysed("zh").reading, period="month").count(analysed("zh").book)
    page, (incident, *_) = show(analysis), analysis.summary.incidents
    chart = page.locator(".incident", has_text=incident.first).locator("svg")
    days = pd.date_range(incident.first, incident.last).strftime("%Y-%m-%d")
    assert chart.locator(".flagged").count() == len(days) < chart.locator(".usual").count()
    bars = chart.locator("[data-view]").evaluate_all("bars => bars.map((x) => ({...x.dataset}))")
    inside = [bar for bar in bars if json.loads(bar["view"])["days"][0] in days]
    assert sum(int(bar["count"]) for bar in inside) == incident.count


def test_without_script_a_phone_shows_every_period_and_an_issues_examples(show, analysis):
    page = show(analysis, width=390, script=False)
    assert not page.is_visible("#words") and not scrolls_sideways(page)
    assert page.locator(".heat thead th:visible").count() == 1 + 12
    issue = page.locator("#issues .issue").first
    issue.locator("summary").click()
    assert issue.locator("mark").first.is_visible()


@pytest.mark.parametrize("script", [True, False])
def test_every_urgent_comment_and_alert_is_printed(show, script):
    analysis = analysed("zh")
    summary = analysis.summary
    alert = next(each for each in summary.alerts if each.kind == "group")
    incidents = [replace(summary.incidents[0], first=f"2026-10-0{day}") for day in range(1, 6)]
    analysis = replace(analysis, summary=replace(summary, alerts=[alert] * 5, incidents=incidents))
    selectors = ("#urgent li:visible", "#groups .caution:visible", ".incident:visible")
    page = show(analysis, script=script)
    on_screen = [page.locator(each).count() for each in selectors]
    page.emulate_media(media="print")
    on_paper = [page.locator(each).count() for each in selectors]
    assert on_paper == [len(summary.urgent.examples), 5, 5]
    assert np.less(on_screen, on_paper).all() and not page.is_visible("#words")


@pytest.mark.parametrize("padding", ["好" * 8000, "<" * 4000, "😀\ud83d\x01" * 2000], ids="abc")
def test_a_large_export_stays_under_five_megabytes(padding):
    html = render_analysis(lengthened(analysed("zh"), padding))
    assert 3e6 < len(html.encode(errors="replace")) < 5e6


def test_a_sample_is_fair_says_so_and_keeps_every_risk(show, analysis):
    large, summary = lengthened(analysis, "好" * 5000), analysis.summary
    page, table = show(large), counted(analysis)
    sampled = embed(large).sampled
    assert re.search(
        f"{summary.analysed}.*{sampled}|{sampled}.*{summary.analysed}", page.inner_text("#sampled")
    )
    page.locator(".tile").first.click()
    drawn = table.loc[rows(page)]
    assert ENOUGH < len(drawn) == sampled < summary.analysed / 2
    assert re.findall(r"\d+", page.inner_text("#reader-count")) == [str(sampled), str(len(table))]
    for part in (table["stance"] == "complaint", table["date"] > table["date"].median()):
        assert part[drawn.index].mean() == pytest.approx(part.mean(), abs=0.1)
    page.keyboard.press("Escape")
    page.click("#urgent .total")
    assert len(rows(page)) == summary.urgent.count
    first = page.locator("#reader li").first
    assert len(first.inner_text()) < 400
    first.locator("button").click()
    assert len(first.inner_text()) > 5000


def test_issues_of_a_few_comments_are_folded_away_unless_a_finding_names_them(show):
    analysis = analysed("zh")
    issues = [replace(x, count=[9, 4][at > 2]) for at, x in enumerate(analysis.summary.issues)]
    summary = replace(analysis.summary, issues=issues, to_fix=[], breakdowns=[], incidents=[])
    page = show(replace(analysis, summary=summary), media="print")
    assert page.locator("#issues .issue:visible").count() == 3 < len(issues)
    incident = replace(analysis.summary.incidents[0], issue=issues[-1].name)
    page = show(replace(analysis, summary=replace(summary, incidents=[incident])), media="print")
    printed = page.locator("#issues .issue:visible .name b").all_inner_texts()
    assert printed == [issue.name for issue in issues[:3] + issues[-1:]]


def test_every_issue_that_is_quoted_opens_its_comments_and_is_listed_once(show, analysis):
    page, names = show(analysis), [issue.name for issue in analysis.summary.issues]
    assert {bool(each.thing) for each in analysis.summary.incidents} == {True, False}
    listed = page.locator(".issue .name b").all_text_contents()
    assert all(listed.count(name) == 1 for name in names)
    assert "打不开" in page.inner_text("#issues") and analysis.summary.requests
    page.evaluate("document.querySelectorAll('[data-view], svg').forEach((x) => x.remove())")
    assert [name for name in names if f"“{name}”" in page.inner_text("main")] == []


def test_back_closes_the_panel_and_a_reload_keeps_the_search(show):
    page = show(analysed("zh"))
    page.locator(".findings b [data-view]").first.click()
    page.fill("#words", "了")
    page.select_option("[name=order]", "oldest")
    found = rows(page)
    page.reload()
    assert page.input_value("#words") == "了" and rows(page) == found != []
    page.go_back()
    page.wait_for_selector("#reader", state="hidden")
    assert page.input_value("#words") == "" and page.is_visible(".findings")


@pytest.mark.parametrize("words", ["连接 wifi", "連接 ＷＩＦＩ"])
def test_a_search_ignores_script_width_and_case(show, words):
    page = show(analysed("zh"))
    page.fill("#words", words)
    assert [each["marks"] for each in listed(page)] == [["連接", "ＷｉＦｉ"]]


def test_danger_to_life_comes_first_and_is_never_folded_away(show):
    page = show(analysed("zh"))
    assert page.locator("#urgent .tag:visible").all_inner_texts() == ["人身安全"] * 7
    assert "人身安全" in page.locator(".findings b").first.inner_text()
    page.click("#urgent .total")
    assert all("起火" in each["text"] for each in listed(page)[:7])


def test_a_doubtful_danger_at_the_end_of_the_list_is_not_folded_away_either(show):
    analysis = analysed("zh")
    urgent = analysis.summary.urgent
    urgent = replace(urgent, examples=[*urgent.examples[1:], urgent.examples[0]])
    page = show(replace(analysis, summary=replace(analysis.summary, urgent=urgent)))
    assert page.locator("#urgent .tag:visible").all_inner_texts() == ["人身安全"] * 7
