"""What is the customer's own in a cell. The examples are model-written."""

import csv
import io

import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian.tables.own_words import blank_foreign, holds_reply, own_words
from tests.tables.files import read

SAID = "一打开就卡死"
THANKS = "亲爱的用户，非常感谢您的喜爱，祝您生活愉快"
REPLIES = [
    f"{SAID}\n------------\n开发者回复：{THANKS}",
    f"{SAID}【商家回复】{THANKS}",
    f"{SAID} 掌柜回复：{THANKS}",
    f"{SAID}\n店家回覆：已為您退款",
    f"{SAID}酒店反馈 2025年3月5日：已经整改",
    f"{SAID}<br/>Developer response: Thank you!",
]
OTHERS = [
    f"{SAID}//@晚风:我觉得特别好用",
    f"回复 @晚风 :{SAID}",
    f"[quote]我觉得特别好用[/quote]{SAID}",
    f"<blockquote>我觉得特别好用</blockquote><p>{SAID}</p>",
    f"晚风 发表于 2025-3-5 10:00\n我觉得特别好用\n{SAID}",
    f"（该条评论已经被删除）{SAID}",
    f"{SAID}…展开全文",
    f"运行速度：{SAID}",
    f"【使用体验】{SAID}",
    f"[3天后追评]{SAID}",
]
CELLS = REPLIES + OTHERS


def own(*cells):
    return own_words([[cell] for cell in cells])[0]


@pytest.mark.parametrize("cell", CELLS)
def test_what_others_wrote_is_left_out(cell):
    assert own(cell) == SAID
    assert blank_foreign(cell).strip() == SAID
    assert holds_reply(cell) == (cell in REPLIES)


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "问了一下，商家回复：不退",
            "商家回复太慢了",
            "物流：太慢",
            "价格<100的别买",
            "A&B都不行",
        ),
        *(
            "没有发货",
            "无语",
            "NA",
            "评论已被删除是什么意思",
            "@客服 怎么还不发货",
            "@晚风 这家好吃",
        ),
    ],
)
def test_a_customers_words_that_look_alike_stay(cell):
    assert own(cell) == cell


def test_markup_is_read_as_a_browser_shows_it():
    assert own("太<em>难</em>吃&amp;hellip;<br>别买") == "太难吃…\n别买"
    assert own('<a  title="店">慢</a ><br />a<b 不好 c>d') == "慢\na<b 不好 c>d"


def test_a_follow_up_behind_a_reply_is_the_customers_again():
    assert own(f"还行【商家回复】{THANKS}【追评】{SAID}") == f"还行\n{SAID}"


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "无",
            "没有。",
            "暂时没什么建议",
            "(空)",
            "（跳过）",
            "N/A",
            "無",
            "同上",
            "该回复已被删除",
        ),
        *("本楼已被删除 查看详情", "提示: 作者被禁止或删除 内容自动屏蔽", "@晚风 @阿岚[doge]"),
    ],
)
def test_a_non_answer_a_notice_or_a_bare_mention_is_no_comment(cell):
    assert own(cell) == ""


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*CELLS, "&lt;", "<b>", "\n", "😀", "：", "@"]) | st.text(max_size=3))
)
def test_blanking_keeps_every_position(parts):
    text = "".join(parts)
    assert len(blank_foreign(text)) == len(text)


def test_a_title_is_read_once_with_its_review():
    rows = [
        "评分,标题,内容,追评",
        "1,太坑,如题,",
        "5,很顺手,很顺手的软件,",
        "2,闪退,没法用,还是闪退",
    ]
    assert read("\n".join(rows)).texts == ["太坑", "很顺手的软件", "闪退\n没法用\n还是闪退"]
    assert read("\n".join(rows), text=["内容"]).texts == ["", "很顺手的软件", "没法用"]


def test_the_title_of_a_video_or_a_product_is_not_read():
    assert read("标题,内容\n最好吃的面,太咸\n最美的湖,人太多").texts == ["太咸", "人太多"]
    assert read("评分,标题,内容\n1,香脆坚果,太咸\n2,香脆坚果,太少").texts == ["太咸", "太少"]


@pytest.fixture
def files(tmp_path):
    """The same reviews, as a store exports them and as their writers meant them."""
    reviews = [
        *(("太差了", SAID), ("失望", "广告太多"), ("别下载", "登录不了"), ("难用", "老是闪退")),
        *(("好用", "界面清爽"), ("推荐", "记账很快"), ("喜欢", "功能很全"), ("不错", "很方便")),
    ]
    tables = {
        "store.csv": [["评论标题", "内容"], *([a, f"{b}【商家回复】{THANKS}"] for a, b in reviews)],
        "clean.csv": [["内容"], *([f"{a}\n{b}"] for a, b in reviews)],
    }
    labels = ["label", *["negative"] * 4, *["positive"] * 4]
    for name, rows in tables.items():
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([*row, y] for row, y in zip(rows, labels, strict=True))
    return tables


def test_classify_judges_own_words_and_keeps_the_cell(run, files):
    store, clean = (list(csv.reader(io.StringIO(run("classify", name).out))) for name in files)
    assert [row[:2] for row in store] == files["store.csv"]
    assert [row[-3:] for row in store] == [row[-3:] for row in clean]


def test_train_learns_from_own_words(run, files):
    for name in files:
        run("train", name, "-o", f"{name}.baobian", "--algorithm", "nb")
    probes = ["太差了", "很方便，感谢"]
    store, clean = (baobian.load(f"{name}.baobian").predict_proba(probes) for name in files)
    assert store == pytest.approx(clean)


def test_evaluate_measures_on_own_words(run, files):
    store, clean = (run("evaluate", name, "-m", "builtin").out.replace(name, "") for name in files)
    assert store == clean


def test_a_model_takes_a_string_as_it_is_given():
    whole, cut = baobian.load().predict_proba([REPLIES[0], SAID])
    assert whole != pytest.approx(cut)
