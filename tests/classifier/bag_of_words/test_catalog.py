import subprocess
import sys

import pytest

import baobian
from baobian.classifier import catalog
from baobian.classifier.bag_of_words.recipes import RECIPES
from baobian.errors import InputError
from tests.classifier.bag_of_words.made_up import LABELS, TEXTS, trained


def test_every_name_has_an_algorithm():
    assert list(catalog.ALGORITHMS) == ["fusion", *RECIPES]


def test_listing_the_algorithms_imports_nothing_heavy():
    code = "import sys, baobian.classifier.catalog; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_unknown_algorithm_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no algorithm 'j48'.*c45.*logistic"):
        catalog.build("j48")


@pytest.mark.parametrize("algorithm", catalog.ALGORITHMS)
def test_an_unknown_setting_lists_the_known_ones(algorithm):
    with pytest.raises(InputError, match=r"no setting 'random_state'.*ngram_range"):
        catalog.build(algorithm, {"random_state": 1})


@pytest.mark.parametrize("algorithm", catalog.ALGORITHMS)
@pytest.mark.parametrize("value", ["lots", -1, [[1]], float("nan")], ids=str)
def test_a_wrong_value_of_any_setting_is_named(algorithm, value):
    for setting in catalog.settings_of(algorithm):
        with pytest.raises(InputError, match=setting):
            trained(algorithm, **{setting: value})


def test_settings_reach_the_terms_and_the_estimator():
    settings = {"tokens": "characters", "ngram_range": [2, 2], "max_terms": 2}
    model = trained("cart", **settings, prune=False).model_
    assert model.terms.vocabulary == ["好吃", "难吃"]
    assert model.estimator.prune is False
    assert catalog.build("cart", random_state=7).estimator.random_state == 7


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_word_file_is_read_once_however_it_was_saved(encoding, tmp_path):
    path = tmp_path / "菜名.txt"
    path.write_bytes("麻辣香锅 30 n\r\n\r\n 黄焖鸡米饭\r\n".encode(encoding))
    model = baobian.CommentClassifier("nb", settings={"user_words": path})
    model.fit([*TEXTS, "麻辣香锅", "黄焖鸡米饭"], [*LABELS, "好评", "差评"])
    model.save(tmp_path / "model.baobian")
    path.unlink()
    (explanation,) = baobian.load(tmp_path / "model.baobian").explain(["麻辣香鍋"])
    assert [phrase.text for phrase in explanation.phrases] == ["麻辣香鍋"]


def test_stop_words_can_be_replaced_or_turned_off():
    assert "好吃" not in trained("nb", stop_words=["好吃"]).model_.terms.vocabulary
    tokeniser = catalog.build("nb", {"stop_words": False}).terms.tokeniser
    assert list(tokeniser.split(["我的米饭"])) == [["我", "的", "米饭"]]


def test_word_lists_are_refused_where_they_would_do_nothing():
    with pytest.raises(InputError, match='tokens="words"'):
        catalog.build("nb", {"tokens": "characters", "user_words": ["麻辣香锅"]})
