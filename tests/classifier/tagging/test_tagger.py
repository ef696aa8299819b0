import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

import baobian
from baobian import CommentClassifier, CommentTagger, InputError, persistence
from baobian.base.algorithm import CommentBatch
from baobian.errors import ModelFileError, NotFittedError
from baobian.fusion.streams import StreamTokeniser
from tests.classifier.tagging.made_up import BOTH, noisy, tagged
from tests.shared import corpus


def test_it_gives_every_label_that_fits_or_none(tagger):
    both, none, blank = tagger.predict([BOTH, "你好，在吗", ""])
    assert (sorted(both), none, blank) == (["发票", "退货"], [], [])
    frame = tagger.classify(pd.Series(["你好，在吗", "", "系统默认好评", "🦄"], index=[3, 4, 5, 6]))
    assert frame.predicted.to_dict() == {3: [], 4: None, 5: None, 6: None}
    assert frame.status.tolist() == ["ok", "empty", "placeholder", "unknown"]
    assert tagger.predict([]) == [] and tagger.predict_proba([]).shape == (0, 3)


def test_every_form_of_labels_gives_the_same_model(tagger):
    texts, labels = tagged(200)
    matrix = MultiLabelBinarizer().fit_transform(labels)
    forms = [
        pd.Series(map(";".join, labels)),
        list(map(set, labels)),
        pd.DataFrame(matrix, columns=tagger.classes_),
        matrix,
        matrix.tolist(),
    ]
    for form in forms:
        probabilities = CommentTagger().fit(texts, form).predict_proba(texts)
        np.testing.assert_array_equal(probabilities, tagger.predict_proba(texts))


def test_texts_are_tokenised_once_for_all_labels(monkeypatch):
    calls, streams = [], StreamTokeniser._streams
    monkeypatch.setattr(
        StreamTokeniser, "_streams", lambda *given: calls.append(1) or streams(*given)
    )
    texts, labels = tagged(60)
    CommentTagger().fit(texts, labels).predict(texts)
    assert len(calls) == 2


def test_probabilities_are_calibrated():
    tagger = CommentTagger().fit(*noisy(1000, 0))
    result = baobian.evaluate(tagger, *noisy(1000, 1))
    assert result.calibration["ece"] < 0.04


def test_a_label_is_always_given_if_every_training_row_has_one():
    rows = [row for row in zip(*tagged(200), strict=True) if row[1]]
    tagger = CommentTagger().fit(*zip(*rows, strict=True))
    ((labels, _, status),) = tagger.classify(["你好，在吗"]).to_numpy()
    assert (len(labels), status) == (1, "unsure")
    strict = baobian.tune(tagger, threshold=0.9)
    assert strict.predict(["你好，在吗"]) == [[]] and tagger.predict(["你好，在吗"]) == [labels]


def test_a_label_of_one_row_is_kept_and_does_no_harm(caplog):
    texts, labels = tagged(200)
    tagger = CommentTagger().fit([*texts, "电池鼓包了"], [*labels, ["电池"]])
    assert "['电池']" in caplog.text and tagger.score(*tagged(100, 1)) == 1
    rare, usual = tagger.predict_proba(["电池鼓包了", "你好"])[
        :, list(tagger.classes_).index("电池")
    ]
    assert rare > usual


def test_rows_of_one_label_each_get_a_warning(caplog):
    CommentTagger().fit(["我要退货", "发票没开"] * 3, ["退货", "发票"] * 3)
    assert "seldom give two" in caplog.text


def test_any_small_set_of_rows_trains_and_a_row_does_not_depend_on_its_batch():
    random, (texts, _) = np.random.default_rng(0), tagged(40)
    for _ in range(15):
        tags = random.random((random.integers(2, 12), random.integers(1, 5))) < 0.4
        tags[0, 0], tags[1, 0] = True, False
        tagger = CommentTagger().fit(texts[: len(tags)], tags)
        probabilities = tagger.predict_proba(texts)
        assert probabilities.shape == (40, tags.any(axis=0).sum())
        assert ((probabilities > 0) & (probabilities < 1)).all()
        np.testing.assert_allclose(tagger.predict_proba(texts[7:8])[0], probabilities[7])


def test_side_columns_are_learned_for_each_label():
    texts, labels = tagged(200)
    frame = pd.DataFrame({"评论": texts, "渠道": ["电话", "网页"] * 100})
    labels = [[*own, "加急"] if row % 2 == 0 else own for row, own in enumerate(labels)]
    tagger = CommentTagger(text="评论", side_columns=["渠道"]).fit(frame, labels)
    by_phone, by_web = tagger.explain(pd.DataFrame({"评论": "发票没开", "渠道": ["电话", "网页"]}))
    assert (sorted(by_phone.predicted), by_web.predicted) == (["加急", "发票"], ["发票"])
    assert by_phone.evidence["加急"].side_weights["渠道"] > 1


def test_each_label_is_explained_by_its_own_phrase(tagger):
    both, none, blank = explanations = tagger.explain([BOTH, "你好，在吗", ""])
    assert f">{', '.join(both.predicted)}<" in explanations._repr_html_()
    for label in ("退货", "发票"):
        assert label in both.evidence[label].phrases[0].text
    assert {"退货", "发票"} <= {
        word for each in both.phrases for word in both.predicted if word in each.text
    }
    assert (none.predicted, len(none.evidence), none.phrases) == ([], 1, ())
    assert (blank.predicted, blank.evidence) == (None, {})
    assert "发票" in explanations._repr_html_()


def test_a_file_holds_all_of_it_and_is_checked(tagger, tmp_path):
    texts, labels = tagged(200)
    tagger.save(tmp_path / "a")
    clone(tagger).fit(texts, labels).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    loaded = baobian.load(tmp_path / "a")
    assert loaded.classify(texts, probabilities=True).equals(
        tagger.classify(texts, probabilities=True)
    )
    loaded.model_.stacker_.noise = loaded.model_.stacker_.noise[:2]
    persistence.save(loaded, tmp_path / "c")
    with pytest.raises(ModelFileError, match="do not fit together"):
        baobian.load(tmp_path / "c")


def test_scikit_learn_cross_validates_it():
    assert cross_val_score(CommentTagger(), *tagged(120), cv=2).min() > 0.95


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        ([[], []], "No usable row has a label"),
        ([["a"], ["a"]], "the same labels"),
        ([["a"]], "2 comments but 1"),
        ([["a"], [1]], "mix text and numbers"),
        ([["a"], [["b"]]], "must be a word or a number"),
        ("ab", "Expected a list"),
    ],
)
def test_bad_labels_are_refused(labels, said):
    with pytest.raises(InputError, match=said):
        CommentTagger().fit(["退货", "发票"], labels)


def test_what_needs_one_label_says_so(tagger):
    texts, labels = tagged(20)
    for job in (
        lambda: baobian.analyze(texts, tagger),
        lambda: baobian.compare([tagger], texts, labels),
        lambda: baobian.review.pick_rows(tagger, texts),
        lambda: CommentClassifier(start_from=tagger).fit(texts, ["a", "b"] * 10),
    ):
        with pytest.raises(InputError, match="is a tagger"):
            job()
    for lists in (labels, [["a", "b"]] * 20):
        with pytest.raises(InputError, match="CommentTagger"):
            CommentClassifier().fit(texts, lists)
    with pytest.raises(InputError, match="no setting 'max_leaves'"):
        CommentTagger(settings={"max_leaves": 2}).fit(texts, labels)
    with pytest.raises(NotFittedError):
        CommentTagger().predict(texts)


def test_micro_f1_on_cars():
    train, test = corpus("cars"), corpus("cars", "test")
    assert CommentTagger().fit(train.text, train.labels).score(test.text, test.labels) >= 0.885


def test_explanations_weigh_scores_as_the_stacker_does(tagger):
    stacker, (comment, _) = tagger.model_.stacker_, tagger.model_.attributes(CommentBatch([BOTH]))

    def log_odds(scores, label):
        noise = stacker.noise[1 + label, 0]
        probability = stacker.predict_proba(comment._replace(scores=scores))[0, label]
        return logit((probability - noise / 2) / (1 - noise))

    for label in range(3):
        moved = comment.scores.copy()
        moved[0, label, 0] += 0.01
        slope = (log_odds(moved, label) - log_odds(comment.scores, label)) / 0.01
        assert stacker.slopes(comment, label)[0] == pytest.approx(slope, rel=0.01)
