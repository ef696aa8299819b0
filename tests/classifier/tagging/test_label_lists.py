import numpy as np
import pytest

from baobian.errors import InputError
from baobian.tables.parsing.label_lists import (
    example_of_list,
    join_labels,
    read_indicators,
    split_cells,
)


@pytest.mark.parametrize(
    "cell",
    [
        *("退货;发票", "退货； 发票；", "退货|发票", "退货,发票", "退货、发票", "退货\n发票"),
        *("退货/发票", "退货 发票", "退货+发票"),
        *('["退货", "发票"]', "['退货', '发票']", "['退货' '发票']"),
        *(["退货", "发票"], ("退货", None, "发票"), np.array(["退货", "发票"])),
    ],
)
def test_each_way_to_write_two_labels_is_read_and_noticed(cell):
    cells = [cell, "退货", "发票", "", None, float("nan"), "[]"]
    assert split_cells(cells) == [["退货", "发票"], ["退货"], ["发票"], [], [], [], []]
    assert example_of_list(cells) or isinstance(cell, tuple | np.ndarray)


def test_a_written_list_may_open_with_a_label_that_has_an_apostrophe():
    labels = ["won't start", "退货"]
    assert split_cells([str(labels)]) == [labels]


def test_labels_that_never_stand_alone_are_told_by_their_order():
    cells = ["退货 发票", "发票 退货", "物流 退货"]
    assert split_cells(cells) == [cell.split() for cell in cells] and example_of_list(cells)
    assert example_of_list(["退货;发票", "物流;价格"])


def test_marks_within_a_name_are_kept():
    cells = ["物流/配送;slow, late", "物流/包装", "after sales", "[其他]"]
    assert split_cells(cells) == [["物流/配送", "slow, late"], *([cell] for cell in cells[1:])]
    assert split_cells(["a,b", "c"], known=["a,b", "c"]) == [["a,b"], ["c"]]
    assert split_cells(["a,b##c"], separator="##") == [["a,b", "c"]]


@pytest.mark.parametrize(
    "classes",
    [["物流/配送", "物流", "价格"], ["慢，差", "好"], ["very good", "good", "very bad"], [1, 2, 3]],
)
def test_plain_classes_do_not_look_like_lists(classes):
    assert example_of_list(classes) is None


def test_joined_labels_are_read_back():
    random, names = np.random.default_rng(0), ["退货", "a;b", "物流/配送", "x, y", "p|q", "1"]
    for _ in range(50):
        rows = [random.permutation(names)[: random.integers(4)].tolist() for _ in range(6)]
        assert split_cells(list(map(join_labels, rows)), known=names) == rows


def test_a_stray_value_among_indicators_is_refused():
    with pytest.raises(InputError, match=r"'发票' should say .* '2'"):
        read_indicators({"退货": [1, 0], "发票": [0, 2]})
