"""The deck, read back with python-pptx."""

import io
import json
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from pptx import Presentation
from pptx.util import Pt

from baobian.errors import OutputError
from baobian.report.analysis import write_analysis
from baobian.report.deck import HEIGHT, LEFT, TOP, WIDTH, Deck, Text
from baobian.report.slides import write_slides
from tests.stand_ins import CRASHES, FAST, LOGIN, SLOW, analyze


def daily(first, days, *texts):
    """Return one comment a day from each list of texts."""
    dates = enumerate(pd.date_range(first, periods=days))
    rows = [(str(day.date()), each[at % len(each)]) for at, day in dates for each in texts]
    return pd.DataFrame(rows, columns=["日期", "评论"])


@pytest.fixture(scope="module")
def export():
    """Six weeks. The app crashes in the last, and one comment of the first is a risk."""
    usual = daily("2026-03-02", 42, SLOW, *(FAST[at:] for at in range(5)))
    crashes = daily("2026-04-07", 4, *(CRASHES[at:] for at in range(5)))
    risk = daily("2026-03-03", 1, ["充电起火了打13924681357"])
    return pd.concat([usual, crashes, risk], ignore_index=True)


@pytest.fixture(scope="module")
def result(export):
    return analyze(export, lang="en")


def slides_of(summary, folder):
    write_slides(summary, folder / "slides.pptx")
    return {x.shapes.title.text: x for x in Presentation(folder / "slides.pptx").slides}


def text_of(slide):
    return "\n".join(slide.element.xpath("//a:t/text()"))


def chart_of(slide):
    (chart,) = (shape.chart for shape in slide.shapes if shape.has_chart)
    return chart


def test_the_deck_tells_what_the_report_does(result, tmp_path):
    *_, figures, path = write_analysis(result, tmp_path, slides=True)
    figures = json.loads(figures.read_text("utf-8"))
    cover, findings, issues, trend, actions = Presentation(path).slides
    assert f"{figures['complaint_rate']['raw']:.1%}" in text_of(cover)
    for finding in figures["findings"]:
        assert f"{finding['headline']}\n{finding['detail'].strip()}" in text_of(findings)

    bars = chart_of(issues).plots[0]
    assert (list(bars.categories), bars.series[0].values) == (["配送慢", "闪退"], (42, 20))
    assert figures["issues"][0]["quotes"][0] in text_of(issues)

    rates, marks = chart_of(trend).series
    assert rates.values == pytest.approx([x["rate"] for x in figures["trend"]["periods"]])
    assert marks.values == (*[None] * 5, rates.values[-1])
    assert "“闪退” rose: 2026-04-07 to 2026-04-10" in text_of(trend)

    steps = [x for x in text_of(actions).splitlines() if x.startswith(("Check", "Fix"))]
    fixes = [f"Fix “{name}”" for name in figures["to_fix"]]
    assert fixes and steps == ["Check 1 comment that may raise a risk", *fixes]
    with zipfile.ZipFile(path) as deck:
        assert not any(b"24681357" in deck.read(part) for part in deck.namelist())


def test_a_chinese_deck_names_its_language_and_font(result, tmp_path):
    slide = slides_of(replace(result.summary, lang="zh"), tmp_path)["主要发现"]
    assert set(slide.element.xpath("//a:r[a:t]/a:rPr/@lang")) == {"zh-CN"}
    with zipfile.ZipFile(tmp_path / "slides.pptx") as deck:
        theme = deck.read("ppt/theme/theme1.xml").decode()
    assert theme.count('<a:ea typeface="微软雅黑"/>') == 2 and "宋体" not in theme


@pytest.mark.parametrize(
    ("comments", "titles"),
    [
        (FAST[:1], []),
        (SLOW[:1], ["What goes wrong"]),
        (SLOW + FAST, ["The commonest problem is “配送慢”", "What to do first"]),
    ],
)
def test_a_small_undated_file_has_no_empty_slide(comments, titles, tmp_path):
    slides = slides_of(analyze(comments, lang="en").summary, tmp_path)
    assert list(slides) == ["Comment analysis", "What we found", *titles]


@pytest.mark.parametrize("name", ["=1+1", "{=A1}", "<r>%s{0}</r>", "mailto:a", "慢\x00\ud83d了"])
def test_a_name_stays_text_in_a_chart_and_its_workbook(result, name, tmp_path):
    issues = [replace(result.summary.issues[0], name=name)]
    slides = slides_of(replace(result.summary, issues=issues, to_fix=[name]), tmp_path)
    shown = name.replace("\x00\ud83d", " ")
    chart = chart_of(slides[f"The commonest problem is “{shown}”"])
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))["Sheet1"]
    assert list(chart.plots[0].categories) == [shown]
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["B2"].value) == (shown, "s", 42)
    assert not sheet["A2"].hyperlink


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.text(min_size=1), st.integers(1, 300)), min_size=1, max_size=8))
def test_any_text_fits_the_slide_and_stays_readable(pieces):
    deck = Deck("", "zh")
    deck.slide("")
    rows = [[[Text("长" * times, 20), Text(text * times)]] for text, times in pieces]
    deck.table(rows, [WIDTH], (LEFT, TOP, WIDTH, HEIGHT))
    table = Presentation(io.BytesIO(deck.sealed())).slides[0].shapes[-1]
    assert table.height <= Pt(HEIGHT)
    for row in table.table.rows:
        name = row.cells[0].text_frame.paragraphs[0].runs[0]
        lines = -(-len(name.text) // (table.width // name.font.size))
        assert name.font.size >= Pt(16) and lines * name.font.size < row.height


@pytest.mark.parametrize(
    ("words", "shorter"),
    [
        (f"“{'长' * 20}”增多。共 5 条。", f"“{'长' * 16}…”增多。共 5 条。"),
        ("共 5 条。如“太慢。再也不买”。", "共 5 条。"),
        ("It is 1.5%. It rose.", "It is 1.5%."),
        ("共 12,345 条", "共 …"),
    ],
)
def test_text_is_shortened_where_it_loses_least(words, shorter):
    text = Text(words)
    text.shorten()
    assert text.words == shorter


def test_a_companys_own_list_has_its_totals_and_what_it_lacks_is_marked(tmp_path):
    own = pd.DataFrame({"类别": ["仓配", "产品"], "问题": ["配送慢", "价格贵"]})
    summary = analyze(SLOW + CRASHES, codebook=own).summary
    slide = slides_of(summary, tmp_path)["反映最多的问题是“配送慢”"]
    assert list(chart_of(slide).plots[0].categories) == ["配送慢", "闪退"]
    assert "各类别合计：仓配 6 条。" in text_of(slide) and "清单之外 · 5 条" in text_of(slide)


def test_only_our_own_unedited_deck_is_replaced(run, stand_ins, tmp_path):
    pd.DataFrame({"评论": SLOW}).to_csv("in.csv", index=False)
    path = tmp_path / "out/slides.pptx"
    run("analyze in.csv -o out")
    assert not path.exists()
    assert "slides.pptx" in run("analyze in.csv -o out --slides").err
    run("analyze in.csv -o out --lang en")  # no old deck lies beside a new report
    assert Presentation(path).slides[0].shapes.title.text == "Comment analysis"

    deck = Presentation(path)
    deck.slides[0].shapes.title.text = "周会"
    deck.save(path)
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    assert "--force" in run("analyze in.csv -o out --slides --lang en", code=2).err
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before
    run("analyze in.csv -o out")
    assert path.read_bytes() == before[path]
    run("analyze in.csv -o out --slides --force")
    assert Presentation(path).slides[0].shapes.title.text == "评论分析报告"


def test_a_deck_that_fails_leaves_no_file(result, tmp_path):
    (tmp_path / "slides.pptx").mkdir()
    with pytest.raises(OutputError, match="not a regular file"):
        write_analysis(result, tmp_path, slides=True)
    assert [path.name for path in tmp_path.iterdir()] == ["slides.pptx"]


def test_a_period_is_compared_with_the_time_before(export, tmp_path):
    summary = analyze(export, since="2026-04-06", lang="en").summary
    slide = slides_of(summary, tmp_path)["Complaints are clearly up since 2026-04-06"]
    bars = chart_of(slide).plots[0]
    assert list(bars.categories) == ["Complaint rate", "闪退", "配送慢"]
    assert {x.name: x.values[1] for x in bars.series} == {
        "This period": pytest.approx(20 / 62),
        "Before": 0,
    }
    assert "New\nThis period: “" in text_of(slide)


def test_no_slide_says_that_nothing_changed_during_an_incident(export, tmp_path):
    summary = analyze(export, since="2026-04-06", lang="en").summary
    rate = replace(summary.since.complaints, state=None)
    summary = replace(summary, since=replace(summary.since, complaints=rate, issues=[]))
    assert summary.incidents and "Since last time" in slides_of(summary, tmp_path)


def test_a_rival_is_compared_only_if_it_has_enough_comments(export, tmp_path):
    rival = daily("2026-03-02", 42, LOGIN, LOGIN[1:], FAST)
    slides = slides_of(analyze(export, against=rival, lang="en").summary, tmp_path)
    text = text_of(slides["We draw clearly fewer complaints than “Theirs”"])
    assert "We are better\nTheirs: “" in text and "We are worse\nOurs: “" in text
    assert len(slides_of(analyze(export, against=rival[:2]).summary, tmp_path)) == len(slides) - 1
