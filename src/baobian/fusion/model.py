"""The default algorithm: NB-SVM and other scores, stacked by a tree with logistic leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from baobian.base.algorithm import CommentBatch, Scores
from baobian.explanation import Evidence, Language, Rule
from baobian.fusion.base_model import BaseModelSource
from baobian.fusion.nbsvm import NBSVMSource
from baobian.fusion.phrases import phrases_of
from baobian.fusion.rules import RuleWording
from baobian.fusion.scorer import LinearScorer
from baobian.fusion.sources import (
    N_FACTS,
    Attributes,
    CrossFitting,
    ScoreLayout,
    ScoreSource,
    Target,
)
from baobian.fusion.stacking import LogisticTree, duplicate_weights, stacking_folds
from baobian.fusion.streams import Streams, StreamTokeniser
from baobian.text.ngrams import check_ngram_range
from baobian.text.trie import MAX_NODES

if TYPE_CHECKING:
    from baobian.fusion.encoder import EncoderSource

_PROFILED_ROWS = 10_000


@dataclass(eq=False)
class Fusion:
    """The default algorithm. docs/method.md describes it.

    Attributes:
        ngram_range: The shortest and longest character n-grams.
        min_count: How often an n-gram of several characters must occur to be kept.
        max_ngrams: Beyond this many, the rarest are dropped.
        grammar: Whether to read opinion words in their negation, degree and contrast.
        alpha: Laplace smoothing of the Bayes ratios.
        C: The SVM's penalty on errors. Higher fits the training rows more closely.
        max_leaves: The size of the tree. With 1 there is only a logistic model.
        sources_: Once fitted, the sources of scores by name, in the order that they are stacked.
        held_out_: Once fitted, the probabilities of some held-out rows. They are not saved.
    """

    ngram_range: tuple[int, int] = (1, 3)
    min_count: int = 2
    max_ngrams: int = 1_000_000
    grammar: bool = True
    alpha: float = 1.0
    C: float = 0.5
    max_leaves: int = 8
    random_state: int = 0

    def __post_init__(self) -> None:
        self.base_model: BaseModelSource | None = None
        self.encoder_source: EncoderSource | None = None

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self:
        """Fit each source, then the tree to the scores that they give to held-out rows."""
        held_out, rows, weights = self._cross_fit(comments, classes, weights)
        self.stacker_ = LogisticTree.fit(
            held_out, classes[rows], weights, self._prior, self.max_leaves
        )
        self.held_out_ = self.stacker_.predict_proba(held_out.take(profiled_rows(len(rows))))
        return self

    def _cross_fit(
        self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray
    ) -> tuple[Attributes, np.ndarray, np.ndarray]:
        n_outputs = int(classes.max()) + 1 if classes.max() != 1 else 1
        return self._fit_sources(comments, classes, weights, classes, n_outputs)

    def _fit_sources(
        self,
        comments: CommentBatch,
        classes: np.ndarray,
        weights: np.ndarray,
        strata: np.ndarray,
        n_outputs: int,
    ) -> tuple[Attributes, np.ndarray, np.ndarray]:
        """Return the attributes, positions and weights of rows held out evenly from `strata`."""
        self._check_settings()
        self.tokeniser_ = StreamTokeniser(self.ngram_range, use_lexicon=self.grammar)
        streams = self.tokeniser_.learn(comments.texts, self.min_count, self.max_ngrams)
        side = None
        if comments.side is not None:
            from baobian.fusion.side import SideSource  # needs pandas, which is slow to import

            side = SideSource()
        self._gather_sources([], side)

        fingerprints = streams.characters.fingerprints()
        random = np.random.default_rng(self.random_state)
        folds = stacking_folds(fingerprints, strata, n_outputs, random)
        training = CrossFitting(classes, weights, folds, random)
        scores = [source.fit(comments, streams, training) for source in self.sources_.values()]

        self.layout_ = ScoreLayout(self.sources_.values(), n_outputs)
        rows = np.concatenate([held for _, held in folds])
        held_out = self.layout_.attributes(scores, streams.characters.lengths[rows])
        return held_out, rows, (weights * duplicate_weights(fingerprints, strata))[rows]

    @property
    def _prior(self) -> np.ndarray:
        return np.concatenate([source.prior for source in self.sources_.values()])

    def _gather_sources(self, scorers: list[LinearScorer], side: ScoreSource | None) -> None:
        # Beside a base model, the text needs more rows to earn its weight.
        weight = 0.75 if self.base_model else 1.5
        text = NBSVMSource(self.tokeniser_, self.alpha, self.C, weight, scorers)
        sources = {"text": text, "side columns": side, "base model": self.base_model}
        sources["encoder"] = self.encoder_source  # last, so that a cascade can leave it off
        self.sources_: dict[str, ScoreSource] = {
            name: each for name, each in sources.items() if each
        }

    def attributes(self, comments: CommentBatch) -> tuple[Attributes, Streams]:
        streams = self.tokeniser_.split(comments.texts)
        scores, known = [], np.zeros(len(comments), bool)
        for source in self.sources_.values():
            own, knows = source.score(comments, streams)
            scores.append(own)
            known |= knows
        attributes = self.layout_.attributes(scores, streams.characters.lengths)
        return attributes, streams._replace(known=known)

    def score(self, comments: CommentBatch) -> Scores:
        attributes, streams = self.attributes(comments)
        return Scores(self.stacker_.predict_proba(attributes), streams.known)

    def match_rules(self, comments: CommentBatch) -> np.ndarray:
        tree = self.stacker_.tree
        numbers = np.zeros(len(tree), np.int64)
        numbers[list(tree.paths())] = np.arange(len(tree.leaves))
        return numbers[tree.apply(self.attributes(comments)[0].columns)]

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        wording = RuleWording(labels, self.layout_.columns, self.sources_.get("side columns"), lang)
        return wording.rules(self.stacker_.tree)

    def explain(
        self, comments: CommentBatch, predicted: np.ndarray, labels: Sequence[Any], lang: Language
    ) -> list[Evidence]:
        return [
            self._evidence(comments.take(slice(row, row + 1)), towards)
            for row, towards in enumerate(predicted.tolist())
        ]

    def _evidence(self, comment: CommentBatch, towards: int) -> Evidence:
        """Split one comment's log-odds for a class over its characters and side columns."""
        attributes, streams = self.attributes(comment)
        target, weights = self._weigh(attributes, towards)
        characters = np.zeros(len(streams.characters.points))
        filled: dict[str, Any] = {}
        side_weights: dict[str, float] = {}
        encoder_weight = None
        for source, span in zip(self.sources_.values(), self.layout_.spans, strict=True):
            part = source.attribute(comment, streams, target, weights[span])
            characters += part.characters
            filled |= part.filled
            side_weights |= part.side_columns
            if part.encoder is not None:
                encoder_weight = (encoder_weight or 0.0) + part.encoder
        phrases = phrases_of(comment.texts[0], streams.characters, streams.parse.spans, characters)
        return Evidence(phrases, filled, side_weights=side_weights, encoder_weight=encoder_weight)

    def _weigh(self, attributes: Attributes, towards: int) -> tuple[Target, np.ndarray]:
        """Return the output that speaks for a class in one comment, and its scores' weights."""
        leaf = int(self.stacker_.tree.apply(attributes.columns)[0])
        output, sign = (0, 2 * towards - 1) if attributes.scores.shape[1] == 1 else (towards, 1)
        weights = attributes.context[0] @ self.stacker_.score_weights[leaf]
        return Target(towards, output, sign), weights

    def __getstate__(self) -> dict[str, Any]:
        """Return the settings and the parts, from which the sources are gathered again."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        state |= {"base_model": self.base_model, "encoder_source": self.encoder_source}
        if hasattr(self, "stacker_"):
            state |= {"tokeniser_": self.tokeniser_, "stacker_": self.stacker_}
            state["side_source_"] = self.sources_.get("side columns")
            state["scorers_"] = cast(NBSVMSource, self.sources_["text"]).scorers
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({field.name: state[field.name] for field in fields(self)})
        self.base_model, self.encoder_source = state["base_model"], state["encoder_source"]
        if "stacker_" not in state:
            return
        self.tokeniser_, self.stacker_ = state["tokeniser_"], state["stacker_"]
        self._gather_sources(state["scorers_"], state["side_source_"])
        shapes = [scorer.table.shape[:2] for scorer in state["scorers_"]]
        n_outputs = shapes[0][0]
        self.layout_ = ScoreLayout(self.sources_.values(), n_outputs)
        expected = [(n_outputs, size) for size in self.tokeniser_.sizes]
        if shapes != expected or not self.stacker_.takes(n_outputs, self.layout_.n_scores, N_FACTS):
            raise ValueError("its weights do not fit together")
        if self.encoder_source and not self.encoder_source.takes(n_outputs):
            raise ValueError("its weights do not fit its encoder")

    def _check_settings(self) -> None:
        from baobian._estimators.estimator import check_choice, check_count, check_positive

        check_ngram_range(self.ngram_range)
        for name in ("min_count", "max_ngrams", "max_leaves"):
            check_count(name, getattr(self, name))
        check_positive("max_ngrams", self.max_ngrams, most=MAX_NODES)
        check_positive("alpha", self.alpha)
        check_positive("C", self.C)
        check_choice("grammar", self.grammar, (True, False))


def profiled_rows(n_rows: int) -> np.ndarray:
    """Return an even spread of the held-out rows, which is enough for a model's profile."""
    return np.arange(0, n_rows, 1 + n_rows // _PROFILED_ROWS)
