"""Our fusion: Bayes weighs the words, and a small C4.5 tree decides on what they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from baobian._utils.progress import task
from baobian.base.algorithm import CommentBatch, Scores
from baobian.errors import InputError
from baobian.explanation import Evidence, Language, Rule
from baobian.fusion.attributes import N_FACTS, TEXT_SCORES, Attributes, usual_weights
from baobian.fusion.held_out import deal_folds, novelty
from baobian.fusion.inheritance import Inheritance
from baobian.fusion.leaves import LogisticTree
from baobian.fusion.phrases import phrases_of, pull_of_characters
from baobian.fusion.plain_words import PlainWords
from baobian.fusion.readings import N_READINGS, Reader
from baobian.fusion.streams import Streams, StreamTokeniser
from baobian.fusion.weighting import Bags, learn_reader
from baobian.text.ngrams import check_ngram_range
from baobian.text.trie import MAX_NODES

if TYPE_CHECKING:
    from baobian.fusion.side import SideEvidence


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
        self.inheritance: Inheritance | None = None
        self.side_: SideEvidence | None = None

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self:
        held_out, rows = self.fit_scores(comments, classes, weights)
        weights = weights * novelty(
            self.tokeniser_.normaliser.fingerprints(comments.texts), classes
        )
        prior = usual_weights(held_out.scores.shape[2], self.inheritance is not None)
        self.leaves_ = LogisticTree.fit(
            held_out, classes[rows], weights[rows], prior, self.max_leaves
        )
        return self

    def fit_scores(
        self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray
    ) -> tuple[Attributes, np.ndarray]:
        """Learn everything below the tree. Return attributes made out of fold, and their rows."""
        self._check_settings()
        self.tokeniser_ = StreamTokeniser(self.ngram_range, use_lexicon=self.grammar)
        streams = self.tokeniser_.learn(comments.texts, self.min_count, self.max_ngrams)
        bags = list(map(Bags.of, streams.tokens, self.tokeniser_.sizes))
        targets = classes == np.arange(classes.max() + 1)[:, None]
        targets = targets[1:] if len(targets) == 2 else targets
        random = np.random.default_rng(self.random_state)
        folds = deal_folds(streams.characters.fingerprints(), classes, len(targets), random)

        with task("Training", (len(folds) + 1) * len(bags) * len(targets)) as advance:

            def learn(rows: np.ndarray) -> list[Reader]:
                settings = self.alpha, self.C, random, advance
                return [learn_reader(bag, rows, targets, weights, *settings) for bag in bags]

            scores = [np.concatenate([_read(learn(seen), streams, held) for seen, held in folds])]
            self.readers_ = learn(np.arange(len(classes)))

        rows = np.concatenate([held for _, held in folds])
        if comments.side is not None:
            from baobian.fusion.side import SideEvidence

            self.side_ = SideEvidence()
            scores.append(self.side_.fit(comments.side, classes, weights, folds))
        if self.inheritance:
            scores.append(
                self.inheritance.fit(comments, classes, weights).scores(comments)[0][rows]
            )
        return Attributes.of(scores, streams.characters.lengths[rows]), rows

    def attributes(self, comments: CommentBatch) -> tuple[Attributes, Streams]:
        streams = self.tokeniser_.split(comments.texts)
        scores = list(map(Reader.read, self.readers_, streams.tokens))
        if self.side_:
            scores.append(self.side_.scores(comments.side))
        if self.inheritance:
            inherited, known = self.inheritance.scores(comments)
            scores.append(inherited)
            streams = streams._replace(known=streams.known | known)
        return Attributes.of(scores, streams.characters.lengths), streams

    def score(self, comments: CommentBatch) -> Scores:
        attributes, streams = self.attributes(comments)
        return Scores(self.leaves_.predict_proba(attributes), streams.known)

    def match_rules(self, comments: CommentBatch) -> np.ndarray:
        tree = self.leaves_.tree
        numbers = np.zeros(len(tree), np.int64)
        numbers[list(tree.paths())] = np.arange(len(tree.leaves))
        return numbers[tree.apply(self.attributes(comments)[0].columns)]

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        words = PlainWords(labels, self.side_, self.inheritance is not None, lang)
        tree = self.leaves_.tree
        return [
            Rule(
                conditions=tuple(map(words.describe, premise)),
                label=labels[tree.probabilities[leaf].argmax()],
                support=float(tree.weights[leaf]),
                accuracy=float(tree.probabilities[leaf].max()),
                lang=lang,
            )
            for leaf, premise in tree.paths().items()
        ]

    def explain(
        self, comments: CommentBatch, predicted: np.ndarray, labels: Sequence[Any], lang: Language
    ) -> list[Evidence]:
        rules = dict(zip(self.leaves_.tree.paths(), self.rules(labels, lang), strict=True))
        return [
            self._evidence(comments.take(slice(row, row + 1)), towards, rules)
            for row, towards in enumerate(predicted.tolist())
        ]

    def _evidence(self, comment: CommentBatch, towards: int, rules: dict[int, Rule]) -> Evidence:
        """Split one comment's log-odds for a class over its characters and side columns."""
        attributes, streams = self.attributes(comment)
        leaf = int(self.leaves_.tree.apply(attributes.columns)[0])
        output, sign = (0, 2 * towards - 1) if attributes.scores.shape[1] == 1 else (towards, 1)
        weights = sign * attributes.context[0] @ self.leaves_.score_weights[leaf]
        of_ngrams, of_cues = (
            reader.shares(tokens, output, weights[at * N_READINGS :][:N_READINGS])
            for at, (reader, tokens) in enumerate(zip(self.readers_, streams.tokens, strict=True))
        )
        pull = pull_of_characters(streams, of_ngrams, of_cues, self.tokeniser_.shortest)
        if self.inheritance:
            inherited = self.inheritance.pull(comment, towards, streams.characters.origins)
            pull += sign * weights[-1] * inherited
        phrases = phrases_of(comment.texts[0], streams, pull)
        if not self.side_:
            return Evidence(phrases, rule=rules[leaf])
        side_weights = (weights * attributes.scores[0, output])[TEXT_SCORES:].tolist()
        by_column = dict(zip(self.side_.names, side_weights, strict=False))
        return Evidence(phrases, self.side_.filled_values(comment.side), rules[leaf], by_column)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "leaves_" in state:
            n_outputs = len(self.readers_[0].table)
            n_scores = (
                TEXT_SCORES + len(self.side_.names if self.side_ else ()) + bool(self.inheritance)
            )
            shapes = [reader.table.shape[:2] for reader in self.readers_]
            expected = [(n_outputs, size) for size in self.tokeniser_.sizes]
            if shapes != expected or not self.leaves_.takes(n_outputs, n_scores, N_FACTS):
                raise ValueError("its weights do not fit together")

    def _check_settings(self) -> None:
        from baobian.tabular.estimator import check_choice, check_count, check_positive

        check_ngram_range(self.ngram_range)
        for name in ("min_count", "max_ngrams", "max_leaves"):
            check_count(name, getattr(self, name))
        if self.max_ngrams > MAX_NODES:
            raise InputError(f"max_ngrams must be at most {MAX_NODES}, not {self.max_ngrams}.")
        check_positive("alpha", self.alpha)
        check_positive("C", self.C)
        check_choice("grammar", self.grammar, (True, False))


def _read(readers: list[Reader], streams: Streams, rows: np.ndarray) -> np.ndarray:
    pairs = zip(readers, streams.tokens, strict=True)
    return np.concatenate([reader.read(tokens, rows) for reader, tokens in pairs], axis=2)
