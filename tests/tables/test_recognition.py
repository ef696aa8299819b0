import pytest

from baobian.errors import InputError
from baobian.tables import select_examples
from baobian.tables.comments import unread_columns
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
        {"处理意见": "已联系顾客并补发了第{}单，后续继续跟进"},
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
    assert "--text 评论 --text 追评" in caplog.records[-1].advice
    assert read(content).texts == ["很好\n坏了", "太慢了", "系统默认好评"]


def test_a_real_ambiguity_lists_the_candidates_with_a_sample():
    with pytest.raises(InputError, match=r"(?s)text=.*优点: '味道很好.*缺点: '包装很严实'"):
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


NAMES = ["林晓雯", "周强", "欧阳澜"]
ADDRESSES = ["浙江省杭州市西湖区文三路18号", "海淀区知春路7号2单元", "成都市武侯区望江小区3栋"]
AGREEMENT = ["比较同意", "非常不同意", "说不清"]
SEVERAL = ["朋友推荐┋短视频", "路过看到", "短视频┋搜索"]
PICKED = ["每周三次以上", "每月一两次", "每周三次以上"]


@pytest.mark.parametrize(
    "columns",
    [
        {"填表的": NAMES},
        {"序号": "{}", "甲": NAMES, "乙": ADDRESSES, "丙": "A2024{}"},
        {"您的称呼是": ["小鱼干", "阿澈", "风一样的人"], "2、菜品新鲜": AGREEMENT},
        {"序号": "{}", "1、对建议箱的看法": AGREEMENT, "2、您从哪里得知本店": SEVERAL},
        {"宝贝": "每日坚果混合装{}克", "订单状态": ["交易成功", "等待发货", "交易关闭"]},
        {"id": "{}", "评论": "1{}"},
        {"序号": "{}", "1、您常喝的咖啡": ["瑞幸", "库迪", "星巴克"], "买家会员名": "小鱼干{}号"},
    ],
)
def test_a_table_without_comments_is_refused(columns):
    with pytest.raises(InputError, match="No column"):
        read(table(**columns))


@pytest.mark.parametrize("question", ["5、您对营业时间有什么建议？", "Q5", "还想告诉我们的"])
def test_the_one_open_question_of_a_survey_is_taken(question):
    answers = ["无"] * 6 + COMMENTS
    found = read(
        table(
            提交答卷时间=["2024/5/6"] * 9,
            **{"1、姓名": NAMES * 3, "2、菜品新鲜": AGREEMENT * 3, "3、您多久来一次": PICKED * 3},
            **{"4、请给装修打分": list("451234512"), question: answers, "总分": list("451234512")},
        )
    )
    assert (found.roles.text, found.roles.rating) == ((question,), None)


def test_a_short_column_of_complaints_is_offered_beside_long_praise():
    praise = [text * 5 for text in COMMENTS]
    with pytest.raises(InputError, match=r"(?s)Several.*最喜欢的地方.*不足"):
        read(table(id="{}", 最喜欢的地方=praise, 不足=["太吵", "漏水", "费电"]))


def test_opinions_that_are_not_read_are_pointed_out():
    found = read(
        table(评价内容=COMMENTS, 缺点=["太吵", "无", "费电"], 商家回复=REPLY, 分词=COMMENTS)
    )
    assert unread_columns(found.profile, found.roles) == ["缺点"]


def test_comments_side_by_side_get_a_row_each_with_their_own_date():
    thread = {"发布时间": "2024-01-0{}", "正文": "大家觉得第{}家店怎么样"}
    thread |= {"评论1内容": COMMENTS, "评论2内容": ["", "太咸了", ""]}
    found = read(table(**thread))
    assert found.texts == [*COMMENTS[:2], "太咸了", COMMENTS[2]]
    assert (list(found.rows.numbers), found.roles.date) == ([2, 3, 3, 4], None)
    assert unread_columns(found.profile, found.roles) == ["正文"]
    dated = read(table(**thread, 评论1时间="2024-02-1{}", 评论2时间="2024-03-1{}"))
    assert dated.rows.texts(dated.roles.date)[1:3] == ["2024-02-11", "2024-03-11"]
    assert len(read(table(**thread), text=["正文"]).texts) == 3


@pytest.mark.parametrize(
    "rival",
    [
        {"店铺评分": ["4", "5", "4"]},
        {"用户等级": ["3", "1", "2"]},
        {"averageRating": ["4", "5", "4"]},
        {"评分": ["4.7"] * 3},
        {"综合评分": ["4.7", "4.7", "4.7"], "门店": ["东", "东", "东"]},
    ],
)
def test_a_score_of_the_shop_or_the_author_is_not_the_rating(rival):
    assert read(table(**rival, 评论=COMMENTS)).roles.rating is None
    assert read(table(**rival, 评论=COMMENTS, 口味打分=["5", "1", "4"])).roles.rating == "口味打分"


def test_an_average_is_known_by_never_changing_for_a_shop():
    shops = {"门店": ["东", "西"] * 3, "评论": COMMENTS * 2}
    assert read(table(**shops, 评分=["4.7", "3.9"] * 3)).roles.rating is None
    assert read(table(**shops, 评分=["4.7", "3.9", "5"] * 2)).roles.rating == "评分"


@pytest.mark.parametrize(
    "rival", ["注册时间", "入住日期", "回复时间", "采集时间", "user.created_at"]
)
def test_the_day_of_something_else_is_not_the_date(rival):
    other = {rival: "2020-01-1{}", "评论": COMMENTS}
    assert read(table(**other)).roles.date is None
    assert read(table(**other, 写于="March 1{}, 2024")).roles.date == "写于"


def test_with_no_header_the_date_is_not_when_the_author_joined_or_last_came():
    authors = [("u1", "2015-02-01", "2024-09-01"), ("u2", "2018-07-09", "2024-11-20")] * 3
    lines = [
        f"{author},{joined},{seen},2024-03-1{day},2025-01-01,{COMMENTS[day % 3]}{day}"
        for day, (author, joined, seen) in enumerate(authors)
    ]
    assert read("\n".join(lines)).roles.date == "column_4"
