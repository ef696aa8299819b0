import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from baobian._estimators.columns import Schema
from baobian._estimators.estimator import Dataset
from baobian.errors import InputError

nan = np.nan


def test_a_categorical_declares_its_values_and_their_order():
    frame = pd.DataFrame({"size": pd.Categorical(["大", None, "小"], ["小", "中", "大"])})
    schema = Schema.of(frame)
    assert schema.values == {0: ["小", "中", "大"]}
    assert_array_equal(schema.encode(frame), [[2], [nan], [0]])


def test_values_are_matched_by_name_and_an_unseen_one_is_a_gap():
    schema = Schema.of(pd.DataFrame({"shop": ["a", "b"]}))
    later = pd.DataFrame({"shop": pd.Categorical(["b", "new", "a"], ["new", "b", "a"])})
    assert_array_equal(schema.encode(later), [[1], [nan], [0]])


@pytest.mark.parametrize(
    ("column", "size", "codes"),
    [
        (pd.Series([3, None, 5], dtype=object), 0, [3, nan, 5]),
        (pd.Series([3, None, 5], dtype="Int64"), 0, [3, nan, 5]),
        (pd.Series(["3", None, "5"], dtype="string"), 2, [0, nan, 1]),
        (pd.Series([True, None, False], dtype="boolean"), 2, [1, nan, 0]),
        (pd.Series(["x", nan, 5]), 2, [1, nan, 0]),
        (pd.Series([None, None, None]), 0, [nan, nan, nan]),
        (pd.Series(["3.5", " ?", "-5"]), 0, [3.5, nan, -5]),
        (pd.Series([3, "?", None]), 0, [3, nan, nan]),
        (pd.Series(["3", "?", "5"], dtype="category"), 3, [0, 2, 1]),
        (pd.Series(["3", "?", "多"]), 3, [0, 1, 2]),
    ],
)
def test_each_kind_of_column_is_coded(column, size, codes):
    frame = column.to_frame()
    schema = Schema.of(frame)
    assert schema.sizes.tolist() == [size]
    assert_array_equal(schema.encode(frame)[:, 0], codes)


def test_a_question_mark_is_read_as_the_stored_schema_has_it():
    later = pd.DataFrame({"price": ["5", "?"]})
    assert_array_equal(Schema(1, {}).encode(later), [[5], [nan]])
    assert_array_equal(Schema(1, {0: ["5", "?"]}).encode(later), [[0], [1]])


def test_many_numbers_taken_as_names_are_remarked_on(caplog):
    Schema.of(pd.DataFrame({"price": [*map(str, range(30)), "?", "n/a"]}))
    assert "'price' is text" in caplog.text


def test_numbers_beside_text_in_a_list_stay_numbers():
    assert Schema.of([["a", 1.5], ["b", 2]]).sizes.tolist() == [2, 0]


def test_a_matrix_too_large_to_densify_stays_sparse():
    X = sparse.coo_array(([1.0, 2.0], ([0, 0], [7, 7])), shape=(10**6, 10**6))
    cells = Schema.of(X).encode(X)
    assert (cells.nnz, cells[0, 7]) == (1, 3)


def test_sparse_columns_of_a_frame_stay_sparse():
    frame = pd.DataFrame({"term": pd.arrays.SparseArray([0, 2.0], fill_value=0), "s": ["a", None]})
    assert_array_equal(Schema.of(frame).encode(frame).toarray(), [[0, 0], [2, nan]])


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["免费"], "'price'.*免费"), ([np.inf], "infinity"), (pd.to_datetime(["2024-01-01"]), "date")],
)
def test_a_cell_that_is_no_number_is_named(cells, message):
    with pytest.raises(InputError, match=message):
        Schema.of(pd.DataFrame({"price": [1.0]})).encode(pd.DataFrame({"price": cells}))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(
        st.tuples(st.none() | st.sampled_from("甲乙丙"), st.none() | st.floats(-1e9, 1e9)),
        min_size=1,
    )
)
def test_each_code_stands_for_its_cell(rows):
    frame = pd.DataFrame(rows, columns=["shop", "price"])
    schema = Schema.of(frame)
    coded = schema.encode(frame)
    assert [tuple(map(schema.value, (0, 1), row)) for row in coded] == rows


def test_categorical_labels_declare_the_classes():
    data = Dataset.of([[0], [1]], pd.Categorical(["差", "好"], ["好", "中", "差"]))
    assert (data.labels.tolist(), data.classes.tolist()) == (["好", "中", "差"], [2, 0])


def test_a_missing_label_or_a_negative_weight_is_refused():
    with pytest.raises(InputError, match="row 1"):
        Dataset.of([[0], [1]], ["好", None])
    with pytest.raises(InputError, match="negative"):
        Dataset.of([[0], [1]], ["好", "差"], [1, -1])
