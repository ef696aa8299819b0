"""The one class needed to train, predict, explain, save and load."""

from __future__ import annotations

import copy
import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast, overload

import numpy as np

from baobian import persistence
from baobian._utils.memo import embedding_once
from baobian.base.algorithm import Algorithm, CommentBatch
from baobian.base.answers import Decisions
from baobian.base.decision import OperatingPoint
from baobian.classifier import arguments, catalog, encoders
from baobian.classifier.common import (
    MAX_CLASSES,
    CommentModel,
    as_written,
    comments_of,
    statuses,
    usable_rows,
)
from baobian.classifier.drift.profile import TrainingProfile
from baobian.classifier.privacy import anonymised
from baobian.classifier.rules.choosing import Reasons
from baobian.classifier.rules.typical import typical_comments
from baobian.classifier.seen import SeenTexts
from baobian.classifier.tagger import CommentTagger
from baobian.classifier.update import preparing as updating
from baobian.classifier.update.adapting import inherit, names_if_update, warn_of_overlap
from baobian.classifier.update.corrected import Corrected
from baobian.classifier.update.sample_bias import Sampling
from baobian.errors import InputError, ModelFileError
from baobian.explanation import Explanation, Explanations, Language, Rule
from baobian.fusion.model import Fusion

if TYPE_CHECKING:
    from baobian.classifier.rules.rule_list import ModelSummary
    from baobian.classifier.side_columns import SideColumns
    from baobian.fusion.embedding import SentenceEncoder

logger = logging.getLogger(__name__)

BUILTIN = Path(__file__).parent / "data/sentiment.baobian"
BUILTIN_STANCE = BUILTIN.with_name("stance.baobian")
_SHIPPED: dict[object, Path] = {"builtin": BUILTIN, "builtin-stance": BUILTIN_STANCE}


class CommentClassifier(CommentModel[Decisions]):
    """Classifies Chinese comments, given as a list of texts or as a data frame.

    Args:
        algorithm: One of `baobian.classifier.catalog.ALGORITHMS`.
        text: In a frame, the column of comments, or several to join.
        side_columns: In a frame, other columns to learn from. Bayes fills their gaps.
        start_from: "builtin", a model file or a fitted model, to adapt with few labels. If most
            of the labels are among its classes, fitting is an `update` of it.
        encoder: A sentence encoder to score beside the n-grams: a folder, or a name on the hub,
            which fitting downloads if need be. It needs the `encoder` extra.
        encoder_share: The share of comments to ask the encoder about, from 0 to 1: those that the
            n-grams doubt most. It may be changed after fitting. By default, all.
        settings: The algorithm's settings, such as `{"max_leaves": 4}`.
        random_state: The same seed and rows give the same model.
        n_jobs: Threads to predict with; -1 is one for each core.

    >>> praise = ["很好吃", "味道好极了", "送得很快", "服务很好", "好吃，还会再点"]
    >>> complaints = ["太难吃了", "送得太慢", "又贵又难吃", "服务很差", "慢死了，差评"]
    >>> model = CommentClassifier().fit(praise + complaints, ["好评"] * 5 + ["差评"] * 5)
    >>> model.predict(["真好吃", "太慢了"]).tolist()
    ['好评', '差评']
    """

    operating_point_: OperatingPoint
    summary_: ModelSummary | None

    def __init__(
        self,
        algorithm: str = "fusion",
        *,
        text: str | Sequence[str] | None = None,
        side_columns: Sequence[str] | None = None,
        start_from: str | os.PathLike[str] | CommentClassifier | None = None,
        encoder: str | os.PathLike[str] | SentenceEncoder | None = None,
        encoder_share: float | None = None,
        settings: dict[str, Any] | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.algorithm = algorithm
        self.text = text
        self.side_columns = side_columns
        self.start_from = start_from
        self.encoder = encoder
        self.encoder_share = encoder_share
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    @embedding_once()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled comments. Empty ones and platform filler are left out.

        Args:
            X: A list, array or series of comments, or a data frame with the columns that `text`
                and `side_columns` name. The other methods take the same, and when they are given
                comments alone, the side columns count as missing.
            y: A label for each comment: all strings, or all numbers.
            sample_weight: How much each row counts, from 0 up. By default, 1 each.
        """
        earlier = self._earlier_model()
        side = self._side_columns_of(X, earlier)
        comments, labels, classes, weights = _usable(
            comments_of(X, self.text, side), y, sample_weight
        )
        algorithm = catalog.build(self.algorithm, self.settings, self.random_state or 0)
        algorithm = encoders.with_encoder(
            algorithm, self.algorithm, self.encoder, self.encoder_share
        )
        comments = encoders.at_share(
            comments, self.encoder_share, algorithm, earlier.model_ if earlier else None
        )
        if earlier:
            if not isinstance(algorithm, Fusion):
                raise InputError.of("start_needs_fusion")
            reads_more = side is not earlier.side_ or self.encoder is not None
            if names := names_if_update(earlier, comments, labels, classes, reads_more):
                if self.settings:
                    logger.warning("The model is updated, not trained, so settings are unused.")
                comments = comments if earlier.side_ else replace(comments, side=None)
                return self._correct(earlier, names, comments, labels, classes, weights)
            inherit(algorithm, labels, earlier.model_, earlier.classes_, bool(earlier.side_))
            warn_of_overlap(earlier.seen_, comments.texts)
        counts = np.bincount(classes)
        check_classes(labels, counts)
        seen = SeenTexts(comments.texts, earlier.seen_ if earlier else None)
        comments = anonymised(comments)
        algorithm = algorithm.fit(comments, classes, weights)
        self._adopt(algorithm, labels, counts, seen, side)
        held_out = getattr(algorithm, "held_out_", None)
        self.profile_ = TrainingProfile(comments.texts, labels, held_out)
        self._summarise(comments, classes)
        if earlier:
            self.card_["started_from"] = earlier.card_
        return self

    @embedding_once()
    def update(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Return a newer model that has also learned these rows. This one stays as it is.

        The rows may be corrections, a fair sample, or of only some classes. The newer model has
        the same side columns and goal, and stays close to this one on comments unlike them.

        Args:
            X: Comments, as for `fit`.
            y: A label for each. One that means none of `classes_` is added as a class.
            sample_weight: How much each row counts, from 0 up. By default, 1 each.

        >>> newer = load().update(["这个价格真是绝了"], ["差评"])
        >>> newer.predict(["这个价格真是绝了", "非常满意"]).tolist()
        ['negative', 'positive']
        """
        rows = _usable(self._comments(X), y, sample_weight)
        # A clone could repeat the start, but not this update, so it must not pass for this model.
        return (
            copy.copy(self)
            .set_params(start_from=None)
            ._correct(self, self.classes_.tolist(), *rows)
        )

    def predict(self, X: Any) -> np.ndarray:
        """Return a class for every comment, even one that `classify` leaves blank.

        It takes each string as it is, with any reply or quotation in it.

        Args:
            X: Comments, as for `fit`.
        """
        probabilities = self._score(self._comments(X)).probabilities
        return self.classes_[self.operating_point_.decide(probabilities)[0]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of `classes_`.

        Args:
            X: Comments, as for `fit`.
        """
        probabilities = self._score(self._comments(X)).probabilities
        return self.operating_point_.adjust(probabilities)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. `baobian.evaluate` says much more.

        Args:
            X: Comments, as for `fit`.
            y: The true label of each, spelled as in `classes_`.
            sample_weight: How much each row counts. By default, 1 each.
        """
        predicted = self.predict(X)
        labels, classes = arguments.code_labels(y, len(predicted))
        return float(np.average(predicted == labels[classes], weights=sample_weight))

    @embedding_once()
    def explain(self, X: Any, lang: Language = "en") -> list[Explanation]:
        """Return each comment's result with the phrases, filled values and rule behind it.

        Args:
            X: Comments, as for `fit`.
            lang: The language of the rules, "en" or "zh".
        """
        texts, comments, decisions = self._to_explain(X)
        rows = np.flatnonzero(decisions.answered)
        reasons = self._reasons(lang)
        found = reasons.evidence(comments.take(rows), decisions.best[rows], self.seen_.normaliser)
        results = zip(texts, decisions.rows(self.classes_, probabilities=True), strict=True)
        explanations = [Explanation(text=text, **result) for text, result in results]
        for row, evidence in zip(rows, found, strict=True):
            explanations[row] = replace(
                explanations[row],
                phrases=as_written(evidence.phrases, texts[row]),
                filled=self.side_.show(evidence.filled) if self.side_ else {},
                rule=evidence.rule,
                side_weights=evidence.side_weights,
                encoder_weight=evidence.encoder_weight,
            )
        return Explanations(explanations)

    def rules(self, examples: Any = None, lang: Language = "en") -> list[Rule]:
        """Return IF-THEN rules in words.

        A tree algorithm gives its own. Any other gives a list that summarises it, in which the
        first rule that fits a comment speaks for it.

        Args:
            examples: Comments, as for `fit`, from which each rule takes a few typical ones.
            lang: The language of the rules, "en" or "zh".
        """
        reasons = self._reasons(lang)
        rules = reasons.rules()
        if examples is None or not rules:
            return rules
        comments = self._comments(examples)
        return typical_comments(rules, reasons, comments, self._decide(comments))

    def strongest_phrases(self) -> dict[Any, list[str]]:
        """Return the phrases that go most strongly with each label, if the model stored any."""
        self._check_fitted()
        phrases = self.summary_.phrases if self.summary_ else []
        return dict(zip(self.classes_.tolist(), map(list, phrases), strict=False))

    def _adopt(
        self,
        algorithm: Algorithm,
        labels: np.ndarray,
        counts: np.ndarray,
        seen: SeenTexts,
        side: SideColumns | None = None,
    ) -> None:
        """Become fitted around an algorithm that was trained here or on a cluster."""
        self.model_, self.classes_, self.seen_, self.side_ = algorithm, labels, seen, side
        self.operating_point_ = OperatingPoint()
        self.card_ = self._new_card(int(counts.sum()), counts)

    def _summarise(self, comments: CommentBatch, classes: np.ndarray) -> None:
        """Store rules in words for the model as it now is, given comments and their classes."""
        from baobian.classifier.rules.summarising import summarise  # imports scikit-learn

        self.summary_ = summarise(
            comments,
            classes,
            lambda batch: self._score(batch).probabilities,
            self.side_.kinds if self.side_ else {},
            with_rules=not getattr(self.model_, "is_tree_of_terms", False),
        )

    def _reasons(self, lang: Language) -> Reasons:
        self._check_fitted()
        labels = self.classes_.tolist()
        return Reasons(self.model_, self.summary_, self.operating_point_, labels, lang)

    def _correct(
        self,
        earlier: CommentClassifier,
        names: list[Any],
        comments: CommentBatch,
        labels: np.ndarray,
        classes: np.ndarray,
        weights: np.ndarray,
    ) -> Self:
        """Become `earlier`, with its classes called `names`, corrected by these rows."""
        from baobian.classifier.rules.carrying import carried_over  # these import SciPy
        from baobian.classifier.update.learning import NewRows, learn

        old = earlier.classes_.tolist()
        given = [*names, *updating.spell_as(names, labels.tolist())]
        labels, numbers = arguments.code_labels(given, len(given))
        places, classes = numbers[: len(old)], numbers[len(old) :][classes]
        added = ~np.isin(np.arange(len(labels)), places)
        counts = np.bincount(classes, minlength=len(labels))
        check_classes(labels, counts * added)

        model = earlier.model_
        if not isinstance(model, Corrected):
            usual = updating.usual_counts(earlier.card_, old)
            model = Corrected.of(model, earlier.seen_.normaliser, usual)
        was_calibrated = model.class_counts.any()
        point = earlier.operating_point_.for_classes(names, labels.tolist())
        unseen = ~earlier.seen_.contains(comments.texts)
        seen, comments = SeenTexts(comments.texts, earlier.seen_), anonymised(comments)
        model, sampling = learn(
            model.renumbered(places, len(labels)),
            NewRows(comments, classes, weights, unseen),
            added,
            point,
            stand_in=lambda: load().model_,
            random_state=self.random_state or 0,
        )
        updating.report(sampling, labels[added].tolist(), unseen)

        renames = dict(zip(old, names, strict=True))
        history = updating.history(earlier.card_, sampling, renames, point)
        if sampling == Sampling.FAIR and not was_calibrated:
            renames = {}  # it is now calibrated to these rows, not to those that were profiled
        self.profile_ = earlier.profile_ and earlier.profile_.extended(comments.texts, renames)
        self._adopt(model, labels, counts, seen, earlier.side_)
        self.operating_point_ = point
        self.card_ |= history
        self.summary_ = earlier.summary_ and carried_over(
            earlier.summary_,
            places,
            added,
            comments,
            classes,
            lambda batch: self._score(batch).probabilities,
        )
        return self

    def _decide(self, comments: CommentBatch) -> Decisions:
        probabilities, known = self._score(comments)
        best, confidence, unsure = self.operating_point_.decide(probabilities)
        adjusted = self.operating_point_.adjust(probabilities)
        return Decisions(best, confidence, statuses(comments.texts, known, unsure), adjusted)

    def _earlier_model(self) -> CommentClassifier | None:
        if isinstance(self.start_from, CommentModel):
            self.start_from._check_fitted()
            return single_label(self.start_from)
        return None if self.start_from is None else single_label(load(self.start_from))

    def _side_columns_of(self, X: Any, earlier: CommentClassifier | None) -> SideColumns | None:
        names = arguments.names_of(self.side_columns)
        if earlier and earlier.side_:
            if names != list(earlier.side_.kinds):
                raise InputError.of("other_side_columns", columns=list(earlier.side_.kinds))
            return earlier.side_
        return self._learn_side_columns(X)


@overload
def load(path: None = None) -> CommentClassifier: ...
@overload
def load(path: str | os.PathLike[str]) -> CommentClassifier | CommentTagger: ...
def load(path: str | os.PathLike[str] | None = None) -> CommentClassifier | CommentTagger:
    """Open a saved classifier or tagger.

    Args:
        path: A file written by `save`. None or "builtin" is the built-in sentiment model, and
            "builtin-stance" says "complaint", "mixed", "praise" or "neutral" instead.

    Raises:
        ModelFileError: The file cannot be read, or holds something else.
    """
    model = persistence.load(model_file(path))
    if not isinstance(model, CommentClassifier | CommentTagger):
        raise ModelFileError.of("not_a_comment_model", path=str(path), kind=type(model).__name__)
    if isinstance(model.encoder, str):  # cross-validating would download it
        cause = "its encoder is not identified"
        raise ModelFileError.of("damaged_model", file=model_file(path).name, cause=cause)
    return model


def single_label(model: CommentModel[Any]) -> CommentClassifier:
    """Return `model`, for a job that rests on one label a comment. Refuse a tagger."""
    if isinstance(model, CommentTagger):
        raise InputError.of("needs_one_label")
    return cast(CommentClassifier, model)


def model_file(path: str | os.PathLike[str] | None) -> Path:
    """Return the file that `load(path)` opens."""
    return BUILTIN if path is None else Path(_SHIPPED.get(path, path))


def _usable(
    comments: CommentBatch, y: Any, sample_weight: Any
) -> tuple[CommentBatch, np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows worth learning from, their distinct labels, and their classes and weights."""
    labels, classes = arguments.code_labels(y, len(comments))
    weights = arguments.weights_of(sample_weight, len(comments))
    rows = usable_rows(comments.texts, weights)
    present, classes = np.unique(classes[rows], return_inverse=True)
    return comments.take(rows), labels[present], classes, weights[rows]


def check_classes(labels: np.ndarray, counts: np.ndarray) -> None:
    if len(labels) == 0:
        raise InputError.of("nothing_to_learn")
    if len(labels) == 1:
        raise InputError.of("one_class", label=labels.tolist()[0])
    if len(labels) > MAX_CLASSES:
        raise InputError.of("too_many_classes", classes=len(labels), limit=MAX_CLASSES)
    if lone := labels[counts == 1].tolist():
        logger.warning("Only one row has each of %s: add more, or expect few hits.", lone[:10])
