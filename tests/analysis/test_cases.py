"""The files of the data folder that each show one way to misread an export."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from baobian.analysis.ingest.export import Export
from baobian.tables import read_comments
from baobian.text.masking import mask
from tests.shared import shared

EXPORTS = [
    "crawler.db",
    "danmaku.xml",
    "dates_of_two_shapes.csv",
    "dates_without_a_year.csv",
    "deleted_post_filler.csv",
    "fragment_topic.csv",
    "joined_date_no_header.csv",
    "mentions_only.csv",
    "orders_only.csv",
    "pain_is_not_taste.csv",
    "pros_cons.csv",
    "replies_in_the_cell.csv",
    "rescraped_pages.csv",
    "slang_urgent.csv",
    "survey_likert_columns.xlsx",
    "survey_names_only.xlsx",
    "survey_no_answer.csv",
    "wide_thread.csv",
]
MISREADS = [
    "bank_named_gongshang.txt",
    "car_faults_are_feedback.csv",
    "chat_with_agent.csv",
    "dates_as_ctime.csv",
    "dates_with_odd_marks.csv",
    "excel_2003_xml.xls",
    "filler_for_each_star.json",
    "five_stars_on_every_row.json",
    "issue_named_for_one_car.csv",
    "notice_with_its_links.csv",
    "one_buyer_is_no_incident.csv",
    "ptt_pushes.json",
    "rating_named_gei_xing.csv",
    "stars_with_a_word.csv",
    "ticket_with_solution.csv",
]
CASES = {"exports": EXPORTS, "misreads": MISREADS}
ASKING = {"pros_cons.csv"}


@pytest.fixture
def analyze(run):
    def analyze(name, *flags):
        run("analyze", shared(f"cases/{name}"), "-o", "out", *flags)
        return json.loads(Path("out/summary.json").read_text("utf-8"))

    return analyze


@pytest.fixture
def classify(run):
    def classify(name, *flags):
        output = run("classify", shared(f"cases/faults/{name}"), *flags).out
        return list(csv.DictReader(io.StringIO(output)))

    return classify


@pytest.mark.parametrize("case", [f"{folder}/{name}" for folder in CASES for name in CASES[folder]])
def test_an_export_gives_what_is_expected(run, analyze, case):
    folder, name = case.split("/")
    cases = json.loads(shared(f"cases/{folder}/expected.json").read_text("utf-8"))
    assert len(cases) == len(CASES[folder])
    expected = {key: value for key, value in cases[name].items() if key not in ("why", "may_ask")}
    if expected.pop("refused", False) or name in ASKING:
        notes = run("analyze", shared(f"cases/{case}"), "-o", "out", code=2).err
        assert cases[name].get("may_ask", "looks like comments") in notes
        assert not Path("out").exists()
        return
    summary = analyze(case)
    if banned := expected.pop("never_named", None):
        matches = re.match if "|" in banned else re.fullmatch
        named = (*summary["topics"], *summary["issues"])
        assert not [each["name"] for each in named if matches(banned, each["name"])]
    found = summary | {
        "urgent": summary["urgent"]["count"],
        "high_rated_complaints": summary["high_rated_complaints"]["count"],
        "incidents": len(summary["incidents"]),
        "complaint_rows": summary["complaints"] + summary["mixed"],
        "text": "\n".join(summary["columns"]["text"]),
        "rating": summary["columns"]["rating"],
        "dates": {key: summary["dates"][key] for key in expected.get("dates", ())},
    }
    assert {key: found[key] for key in expected} == expected


def test_comments_that_excel_took_for_formulas_are_analysed(analyze):
    assert analyze("defaults/error_cells.xlsx")["set_aside"]["empty"] == 0
    assert all(read_comments(shared("cases/defaults/error_cells.xlsx")).texts)


def test_names_that_look_the_same_are_one_group():
    export = Export(shared("cases/defaults/decomposed_accents.csv"), by=["店铺"])
    assert len({name for name in export.groups[0].cells if name.startswith("Caf")}) == 1


def test_a_file_that_is_cut_off_is_refused(run):
    notes = run("analyze", shared("cases/defaults/cut_off.xml"), "-o", "out", code=2).err
    assert "cut off" in notes


def test_a_column_number_is_a_position(classify):
    rows = classify("column-number.csv", "--text", "1")
    assert [row["predicted"] for row in rows[:3]] == ["negative", "negative", "positive"]


def test_numbers_that_name_groups_stay_whole(analyze):
    [products] = analyze("faults/numeric-groups.csv", "--by", "商品ID")["breakdowns"]
    names = {group["name"] for group in products["groups"]}
    assert len(names) == 3
    assert all(re.fullmatch(r"\d{12}", name) for name in names)


def test_numbers_are_masked_however_they_are_typed(analyze):
    rows = read_comments(shared("cases/faults/masking.csv")).texts
    assert len(rows) == 8
    assert all(sum(map(str.isdigit, mask(row))) <= 3 for row in rows)
    assert analyze("faults/masking.csv")["urgent"]["examples"]
    assert not re.search("5678|7758|9123", Path("out/report.html").read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("two-digit-year.csv", "2026-03-05", "2026-11-20"),
        ("utc-suffix.csv", "2026-03-06", "2026-03-06"),
        ("spark-timestamps.parquet", "2026-03-01", "2026-03-01"),
    ],
)
def test_a_comment_falls_on_its_day_in_china(analyze, name, first, last):
    dates = analyze(f"faults/{name}")["dates"]
    assert (dates["first"], dates["last"]) == (first, last)


def test_a_merged_cell_reaches_its_rows(analyze):
    summary = analyze("faults/merged.xlsx", "--by", "活动")
    sizes = [group["comments"] for group in summary["breakdowns"][0]["groups"]]
    assert min(sizes) > 1
    assert sum(sizes) == summary["analysed"]


def test_a_euro_sign_garbles_nothing(run, classify):
    path = shared("cases/faults/big5_euro.csv")
    rows = csv.DictReader(io.StringIO(path.read_text("cp950")))
    assert all(a.items() <= b.items() for a, b in zip(rows, classify(path.name), strict=True))
    notes = run("classify", shared("cases/faults/gbk_euro.csv"), code=2).err
    assert "€" in notes
    assert "Line" not in notes


@pytest.mark.parametrize("name", ["year0.parquet", "dur.xlsx"])
def test_a_value_out_of_range_stops_nothing(classify, name):
    rows = classify(name)
    assert rows
    assert all(row["predicted"] for row in rows)


def test_text_stored_as_bytes_is_written_as_text(run):
    run("classify", shared("cases/faults/bin.parquet"), "-o", "out.jsonl")
    lines = Path("out.jsonl").read_text("utf-8").splitlines()
    assert lines
    assert all(re.search(r': ?"[\u4e00-\u9fff]', line) for line in lines)


def test_a_stray_cell_is_refused_before_it_fills_memory(run):
    assert "stray cells" in run("classify", shared("cases/faults/stray-cell.xlsx"), code=2).err
