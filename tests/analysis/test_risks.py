import pytest
from baobian.analysis.risks.nominations import WORDS
from hypothesis import given, settings, strategies as st

from baobian.analysis.issues.topic_file import TopicFile
from baobian.analysis.risks.finding import REASONS, find_risks
from baobian.text.clauses import Clauses


def reasons(text):
    return find_risks(Clauses.of([text])).reason.tolist()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("电热毯半夜冒烟了，床单都烧焦了", "safety"),
        ("挺好看的，可是杯口把我的手划破了", "safety"),
        ("吃下去就過敏了", "health"),
        ("昨晚点的烤鱼，吃完上吐下泻", "health"),
        ("分量很足，就是汤里有只苍蝇", "contamination"),
        ("送来的豆浆是馊的", "contamination"),
        ("今天不退钱就打１２３１５", "regulator"),
        ("拖了一个月，我准备起诉你们", "legal"),
        ("我的账号被盗了，找客服没人理", "privacy"),
        ("我都没点确认就被自动续费扣了钱", "charges"),
        ("催了一下单，骑手居然骂我", "abuse"),
    ],
)
def test_a_risk_is_found_with_its_reason(text, reason):
    assert reasons(text) == [reason]


@pytest.mark.parametrize(
    "text",
    [
        *("木有过敏，很好用", "没有过敏，很好用", "过敏现象没有出现"),
        *("房间没发现蟑螂，但是很吵", "难吃，不过没拉肚子", "没有起火"),
        *("这音质简直炸裂", "香到爆炸", "我是过敏肌，用着很安心", "手柄加长了，可以预防烫伤"),
        *("门锁一直报警，怎么关", "希望宝宝不会过敏", "新皮肤真丑[呕吐]", "这游戏的技能会爆炸"),
        *("用别家的会过敏，这款很温和", "紧挨着火车站", "订单号9912315004", ""),
    ],
)
def test_what_did_not_happen_here_is_no_risk(text):
    assert reasons(text) == []


def test_a_comment_has_one_line_and_the_gravest_comes_first():
    comments = ["苹果全烂了", "不错", "刚到货，充电器就爆炸了，手也烫伤了，我要打12315"]
    clauses = Clauses.of(comments)
    risks = find_risks(clauses)
    assert risks.row.tolist() == [2, 0]
    assert clauses.texts[risks.clause[0]] in ("充电器就爆炸了", "手也烫伤了")


def test_every_word_has_a_known_reason():
    named = {entry.topic.split()[0] for entry in TopicFile.parse(WORDS.read_text("utf-8")).entries}
    assert named == {*REASONS, "ignored"}


PIECES = ["过敏了", "没有", "冒烟", "吃出虫子", "12315", "，", "！", "@", "[", "😡", "好" * 5, "\0"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=4))
def test_a_comment_is_judged_apart_from_its_neighbours(comments):
    clauses = Clauses.of(comments)
    risks = find_risks(clauses)
    assert list(risks) == ["row", "clause", "reason", "severity"]
    assert clauses.rows[risks.clause].tolist() == risks.row.tolist()
    assert risks.severity.between(0, 1).all()
    for row, comment in enumerate(comments):
        alone = find_risks(Clauses.of([comment])).severity.tolist()
        assert risks.severity[risks.row == row].tolist() == pytest.approx(alone, abs=1e-4)
