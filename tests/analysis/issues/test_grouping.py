import numpy as np
import pytest

from baobian.analysis.issues.grouping import MergingGrouper
from baobian.analysis.issues.vectors import idf, means, terms, tf_idf
from tests.stand_ins import CRASHES, LOGIN, SLOW, opinions_of


def groups(texts):
    labels = MergingGrouper().group(opinions_of(texts))
    return {frozenset(np.array(texts)[labels == label]) for label in range(labels.max() + 1)}


@pytest.mark.parametrize("seed", range(3))
def test_wordings_of_one_point_are_one_group_in_any_order_and_a_loner_is_in_none(seed):
    points = [CRASHES[:2] + CRASHES[3:], LOGIN, SLOW]
    texts = [text for point in points for text in point] + ["太贵了"]
    assert groups(np.random.default_rng(seed).permutation(texts)) == set(map(frozenset, points))


def test_two_problems_of_one_thing_are_two():
    salty, cold = ["菜太咸了", "菜很咸", "菜有点咸"], ["菜太凉了", "菜很凉", "菜有点凉"]
    assert groups(salty + cold) == {frozenset(salty), frozenset(cold)}


@pytest.mark.parametrize("texts", [["太贵了"], ["太贵了", "总是闪退", "物流太慢"]])
def test_opinions_with_nothing_in_common_have_no_group(texts):
    assert groups(texts) == set()


@pytest.mark.parametrize(("least", "count"), [(1.0, 2), (0.0, 1)])
def test_small_groups_merge_from_a_probability(least, count):
    labels = MergingGrouper(min_probability=least).group(opinions_of(LOGIN + SLOW))
    assert len(set(labels)) == count


def test_wording_is_characters_and_pairs_within_one_text():
    marks = terms(["闪退", "退款", "闪退闪退", "贵"])
    assert marks.sum(axis=1).tolist() == [3, 3, 4, 1]
    vectors = tf_idf(marks, idf(marks, smoothing=1))
    same, related, nearly, unrelated = (vectors @ vectors.T).toarray()[0]
    assert same == pytest.approx(1) and same > nearly > related > unrelated == 0


def test_a_groups_mean_leaves_out_rows_in_none():
    assert (means(np.array([1, -1, 0, 1])) @ np.array([2, 100, 7, 4])).tolist() == [7, 3]
