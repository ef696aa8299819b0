import pytest

from baobian.errors import InputError
from baobian.tables import select_examples
from baobian.tables.own_words import own_words
from benchmarks.common import CORPORA
from tests.shared import corpus
from tests.tables.files import COMMENTS, read

REPLY = "亲爱的顾客您好，感谢您第{}次光临本店，祝您生活愉快"


def table(**columns):
    def cells(column):
        return [column.format(row) for row in range(3)] if isinstance(column, str) else column

    rows = zip(*map(cells, columns.values()), strict=True)
    return "\n".join(["\t".join(columns), *map("\t".join, rows)])


@pytest.mark.parametrize(
    "name", ["评价内容", "初评", "短评", "留言", "Review Text", "rateContent", "说了啥"]
)
@pytest.mark.parametrize(
    "rival",
    [
        {"商家回复": REPLY},
        {"replyContent": REPLY},
        {"商品标题": "【年货礼盒】每日坚果混合装{}克孕妇儿童零食大礼包"},
        {"评论链接": "https://example.com/a/very/long/path/to/comment/{}"},
        {"description": "热爱生活热爱旅行的第{}位美食博主，合作请私信"},
        {"评论": "1{}"},
        {"评价": ["好评", "差评", "好评"]},
        {"c3": REPLY},
    ],
)
def test_the_comment_is_not_mistaken_for_a_longer_or_similar_column(name, rival):
    assert read(table(序号="{}", **rival, **{name: COMMENTS})).texts == COMMENTS


def test_every_role_is_found_in_a_shop_export():
    roles = read(
        table(
            订单号='="20261225000012340{}"',
            下单时间="2026-10-0{}",
            店铺=["东门店", "西门店", "东门店"],
            物流评分=["5", "5", "5"],
            评分=["5", "1", "4"],
            初评=COMMENTS,
            追评时间="2026-12-0{}",
            追评内容=["", "用了两天就坏了", ""],
            评价时间="2026-11-0{}",
            情感=["正面", "负面", "正面"],
        )
    ).roles
    assert (roles.text, roles.follow_up, roles.label) == (("初评",), "追评内容", "情感")
    assert (roles.rating, roles.date, roles.group) == ("评分", "评价时间", "店铺")


def test_a_follow_up_is_read_with_its_review_or_else_pointed_out(caplog):
    content = table(
        评论=["很好", "此用户未填写评价内容", "系统默认好评"], 追评=["坏了", "太慢了", ""]
    )
    with caplog.at_level("INFO"):
        read(content, text=["评论"])
    assert "--text 评论 --text 追评" in caplog.text
    assert read(content).texts == ["很好\n坏了", "太慢了", "系统默认好评"]


def test_a_real_ambiguity_lists_the_candidates_with_a_sample():
    with pytest.raises(InputError, match=r"(?s)--text.*优点: '味道很好.*缺点: '包装很严实'"):
        read(table(id="{}", 优点=COMMENTS, 缺点=COMMENTS[::-1]))


def test_a_column_is_chosen_by_name_in_any_case_or_by_number():
    content = table(id="{}", Pros=COMMENTS, Cons=COMMENTS[::-1])
    assert read(content, text=["pros"]).texts == read(content, text=["2"]).texts == COMMENTS
    with pytest.raises(InputError, match=r"no column '评论'.* id, Pros, Cons"):
        read(content, text=["评论"])


def test_a_prediction_is_never_taken_for_a_label():
    sheet = {"评论": COMMENTS, "predicted": ["positive"] * 3, "status": ["ok", "unsure", "ok"]}
    examples = select_examples(read(table(**sheet, label=["好评", "", "差评"])))
    assert (examples.labels, examples.skipped) == (["好评", "差评"], {"no label": [3]})
    with pytest.raises(InputError, match="Fill in column 'label'"):
        select_examples(read(table(**sheet, label="", 评分="5")))
    with pytest.raises(InputError, match="looks like labels"):
        select_examples(read(table(**sheet)))


def test_two_label_columns_are_a_question_for_the_user():
    content = table(评论=COMMENTS, label=["a", "a", "b"], predicted="a", label_2=["b", "", "a"])
    with pytest.raises(InputError, match=r"(?s)Several columns.*label:.*label_2:"):
        select_examples(read(content))


def test_a_vaguely_named_column_of_sentiments_is_the_label():
    labels = ["好评", "差评", "好评"]
    content = table(评论=COMMENTS, 大模型=["差评"] * 3, 标签=labels, 评分="5")
    assert select_examples(read(content)).labels == labels


def test_a_category_beside_a_rating_is_not_assumed_to_be_the_label():
    assert read(table(评论=COMMENTS, 类别=["水果", "书", "书"], 评分="5")).roles.label is None
    with pytest.raises(InputError, match=r"(?s)Several columns.*类别.*评分"):
        select_examples(read(table(评论=COMMENTS, 类别=["水果", "书", "书"], 评分=["5", "1", "4"])))


@pytest.mark.parametrize("name", CORPORA)
def test_each_corpus_reads_with_no_flags(name):
    rows = corpus(name, "test").head(300)
    examples = select_examples(read(rows.to_csv(index=False)))
    assert examples.texts == own_words([rows["text"].tolist()])
    assert examples.labels == rows["label"].tolist()
