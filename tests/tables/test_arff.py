import datetime as dt
from io import BytesIO

import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian.errors import InputError
from baobian.tables import open_table, read_arff

HEADER = """% 外卖订单, it's made up

@RELATION '外卖 订单'
@attribute 评论 string
@Attribute "送达 分钟"\tREAL % 含等待
@attribute 下单时间 date "yyyy年M月d日 HH:mm"
@attribute class{好评, '中 评', 差评}
@data
"""
ROWS = r"""'太慢了, 100% 不会再点\n\'差\'', 75.5, "2024年3月1日 12:30", 差评
% 没有时间
'?',?,?,'中 评' % 存疑

{0 很好吃　真的}
{1 20, 3 ?}, {2.5}
"""


def file(text, encoding="utf-8"):
    return BytesIO(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_frame_has_the_declared_types(encoding, ending, caplog):
    expected = pd.DataFrame(
        {
            "评论": ["太慢了, 100% 不会再点\n'差'", "?", "很好吃　真的", None],
            "送达 分钟": [75.5, None, 0, 20],
            "下单时间": pd.to_datetime([dt.datetime(2024, 3, 1, 12, 30), None, None, None]),
            "class": pd.Categorical(["差评", "中 评", "好评", None], ["好评", "中 评", "差评"]),
        }
    )
    text = (HEADER + ROWS).replace("\n", ending)
    pd.testing.assert_frame_equal(read_arff(file(text, encoding)), expected)
    assert "weights" in caplog.text


def test_it_is_a_format_of_the_one_reader():
    with open_table(file(HEADER + ROWS)) as table:
        rows = table.read()
    assert rows.texts("送达 分钟") == ["75.5", "", "0", "20"]
    assert rows.numbers == [9, 11, 13, 14]


def test_a_model_trains_on_one_and_classifies_it(run, tmp_path):
    (tmp_path / "a.arff").write_text(
        HEADER + "真的很好吃,9,?,好评\n送得太慢了,70,?,差评\n", "utf-8"
    )
    run("train a.arff --label class --algorithm nb -o m")
    assert "送得太慢了,70,,差评,差评" in run("classify a.arff -m m").out


@pytest.mark.parametrize(
    ("declared", "written", "expected"),
    [
        ("", "2024-03-01T12:30:00", "2024-03-01 12:30"),
        ("\"yyyy-MM-dd'T'HH:mmZ\"", "2024-03-01T12:30+0800", "2024-03-01 04:30Z"),
        ("dd/MM/yy", "01/03/24", "2024-03-01"),
    ],
)
def test_a_date_is_read_as_its_attribute_says(declared, written, expected):
    frame = read_arff(file(f"@relation r\n@attribute d date {declared}\n@data\n{written}"))
    assert frame["d"][0] == pd.Timestamp(expected)


@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        ("string", r"'\u597d\ud83d\ude00'", "好😀"),
        ("string", r"'好\ud83d'", "好\ufffd"),
        ("numeric", "9" * 400, float("inf")),
    ],
)
def test_escaped_emoji_and_huge_numbers_are_read(kind, written, expected):
    assert (
        read_arff(file(f"@relation r\n@attribute a {kind}\n@data\n{written}"))["a"][0] == expected
    )


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text("好 ,%?{}'\"\\\n\t@", max_size=8), min_size=1, max_size=4))
def test_any_quoted_text_comes_back(texts):
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n"})
    rows = "\n".join(f"'{text.translate(escapes)}'" for text in texts)
    frame = read_arff(file(f"@relation 订单\n@attribute 评论 string\n@data\n{rows}"))
    assert frame["评论"].tolist() == texts


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (HEADER + "好,1,?", "arff_row_length", 9),
        (HEADER + "'好,1,?,好评", "arff_quote", 9),
        (HEADER + "好,一,?,好评", "arff_value", 9),
        (HEADER + "好,1,昨天,好评", "arff_value", 9),
        (HEADER + "好,1,?,中评", "arff_value", 9),
        *[(HEADER + row, "arff_sparse_row", 9) for row in ("{4 a}", "{0 a", "{0 a, 0 b}", "{")],
        (HEADER.replace("string", "relational"), "arff_header", 4),
        (HEADER.replace("差评}", "差评"), "arff_header", 7),
        (HEADER.replace("@data", "好,1,?,好评"), "arff_header", 8),
        (HEADER.replace("HH:mm", "yyyy") + '好,1,"2024年3月1日 2024",好评', "arff_value", 9),
        (HEADER, "empty_file", None),
        ("@relation 订单\n% @attribute 评论 string\n", "not_arff", None),
        ("评论\n好吃", "not_arff", None),
    ],
)
def test_a_fault_is_refused_with_its_line(text, code, line):
    with pytest.raises(InputError) as caught:
        read_arff(file(text))
    assert (caught.value.code, caught.value.values.get("line")) == (code, line)
