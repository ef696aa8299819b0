"""What a classifier and a tagger do alike: read comments, score them in batches, and save."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from baobian import __version__, persistence
from baobian._utils.frames import as_pandas
from baobian.base.algorithm import Algorithm, CommentBatch, Scores
from baobian.base.answers import Answers
from baobian.classifier import arguments, encoders
from baobian.classifier.batches import score_in_batches
from baobian.classifier.drift.profile import TrainingProfile
from baobian.classifier.parameters import TextEstimator
from baobian.classifier.seen import SeenTexts
from baobian.errors import InputError, NotFittedError
from baobian.explanation import Explanation, Language, Phrase
from baobian.tables.own_words import blank_foreign, own_words
from baobian.text.joining import join_columns
from baobian.text.placeholders import is_placeholder

if TYPE_CHECKING:
    import pandas as pd

    from baobian.classifier.side_columns import SideColumns
    from baobian.fusion.embedding import SentenceEncoder

MAX_CLASSES = 1000

_STATUSES = np.array(["ok", "unsure", "unknown", "empty", "placeholder"], dtype=object)
_UNSURE, _UNKNOWN, _EMPTY, _PLACEHOLDER = range(1, 5)

Decided = TypeVar("Decided", bound=Answers, covariant=True)


class CommentModel(TextEstimator, ABC, Generic[Decided]):
    """A subclass fits `model_`, and turns its probabilities into decisions."""

    is_multi_label: ClassVar[bool] = False

    algorithm: str
    text: str | Sequence[str] | None
    side_columns: Sequence[str] | None
    n_jobs: int | None
    encoder: str | os.PathLike[str] | SentenceEncoder | None
    encoder_share: float | None = None  # a tagger takes none

    model_: Algorithm
    classes_: np.ndarray
    seen_: SeenTexts
    side_: SideColumns | None
    card_: dict[str, Any]
    profile_: TrainingProfile | None

    @property
    def side_names(self) -> list[str]:
        """The side columns that the model reads, or before fitting, is to read."""
        if hasattr(self, "side_"):
            return list(self.side_.kinds) if self.side_ else []
        return arguments.names_of(self.side_columns)

    def classify(self, X: Any, *, top: int = 1, probabilities: bool = False) -> pd.DataFrame:
        """Return `predicted`, `confidence` and `status` for each comment.

        As in a file, only the customer's own words count: not the shop's reply, or a quotation.

        Args:
            X: Comments, as for `fit`.
            top: How many labels a classifier gives, as `predicted_2`, `confidence_2` and so on.
            probabilities: Add `probability_LABEL` for each class.
        """
        import pandas as pd

        decisions = self.decide(X)
        columns: dict[str, Any] = decisions.columns(
            self.classes_, top=top, probabilities=probabilities
        )
        index = X.index if hasattr(X, "iloc") else None
        for name in columns:
            if name.startswith("predicted"):
                columns[name] = pd.Series(columns[name], index, dtype=object)
        return pd.DataFrame(columns)

    def decide(self, X: Any) -> Decided:
        """Classify `X`, as `classify` does, without building a data frame."""
        return self._decide(self._comments(X, own_words))

    @abstractmethod
    def explain(self, X: Any, lang: Language = "en") -> list[Explanation]: ...

    def has_seen(self, X: Any) -> np.ndarray:
        """Return which comments it was trained on, going by fingerprints: it keeps no text.

        Args:
            X: Comments, as for `fit`.
        """
        self._check_fitted()
        return self.seen_.contains(arguments.texts_of(X, self.text))

    def find_encoder(
        self, folder: str | os.PathLike[str] | None = None, *, download: bool = False
    ) -> dict[str, Path]:
        """Check that the model's encoder is on this machine, and return its name and folder.

        Args:
            folder: A copy of it, which is used on this machine from now on.
            download: If it came from the hub and is not here, fetch that revision.
        """
        self._check_fitted()
        return encoders.find(self.model_, folder, download)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that predicts the same anywhere. A failure leaves any old file intact.

        Args:
            path: Where to write it. By custom the name ends in `.baobian`.
        """
        self._check_fitted()
        persistence.save(self._portable_copy(), path)

    def _portable_copy(self) -> Self:
        """Store the very encoder that was used, so that training a clone of it fetches nothing.

        Arguments that starting from a model has left unused are not stored.
        """
        encoder = next(encoders.encoders_of(self.model_), None)
        portable = super()._portable_copy().set_params(encoder=encoder)
        if self.side_columns is not None and not self.side_:
            portable.side_columns = None
        if self.encoder_share != self._encoder_share:
            portable.encoder_share = None
        return portable

    @property
    def _encoder_share(self) -> float | None:
        """`encoder_share`, unless starting from a model has left the encoder unused."""
        is_unused = self.encoder is not None and not any(encoders.encoders_of(self.model_))
        return None if is_unused else self.encoder_share

    def _new_card(self, rows: int, counts: np.ndarray) -> dict[str, Any]:
        return {
            "algorithm": self.algorithm,
            "baobian": __version__,
            "rows": rows,
            "class_counts": dict(zip(map(str, self.classes_), counts.tolist(), strict=True)),
            "side_columns": dict(self.side_.kinds) if self.side_ else {},
            **encoders.card_of(self.model_),
        }

    def _learn_side_columns(self, X: Any) -> SideColumns | None:
        if not (names := arguments.names_of(self.side_columns)):
            return None
        side = arguments.side_cells(X, names)
        if not side.keys() >= set(names):
            raise InputError.of("side_columns_not_given", columns=names)
        from baobian.classifier.side_columns import SideColumns

        return SideColumns.of(side, names)

    def _check_fitted(self) -> None:
        if not hasattr(self, "model_"):
            raise NotFittedError.of("not_fitted")

    def _comments(self, X: Any, join: arguments.Join = join_columns) -> CommentBatch:
        self._check_fitted()
        return encoders.at_share(
            comments_of(X, self.text, self.side_, join), self._encoder_share, self.model_
        )

    def _to_explain(self, X: Any) -> tuple[list[str], CommentBatch, Decided]:
        """Return the texts, the same with others' words blanked in place, and the decisions."""
        X = list(X) if isinstance(X, Iterator) else X
        written, own = self._comments(X), self._comments(X, own_words)
        pairs = zip(written.texts, own.texts, strict=True)
        blanked = [text if text == kept else blank_foreign(text) for text, kept in pairs]
        return written.texts, replace(written, texts=blanked), self._decide(own)

    def _score(self, comments: CommentBatch) -> Scores:
        return score_in_batches(self.model_, comments, len(self.classes_), self.n_jobs)

    @abstractmethod
    def _decide(self, comments: CommentBatch) -> Decided: ...


def comments_of(
    X: Any,
    text: str | Sequence[str] | None,
    side: SideColumns | None,
    join: arguments.Join = join_columns,
) -> CommentBatch:
    X = as_pandas(X)
    texts = arguments.texts_of(X, text, join)
    if side is None:
        return CommentBatch(texts)
    return CommentBatch(texts, side.read(arguments.side_cells(X, list(side.kinds)), len(texts)))


def usable_rows(texts: list[str], weights: np.ndarray) -> np.ndarray:
    """Return the rows worth learning from: not empty, not filler, and of some weight."""
    has_text = np.array([bool(text.strip()) for text in texts], dtype=bool)
    rows = np.flatnonzero(has_text & ~is_placeholder(texts) & (weights > 0))
    if not len(rows):
        raise InputError.of("nothing_to_learn")
    return rows


def as_written(phrases: tuple[Phrase, ...], text: str) -> tuple[Phrase, ...]:
    """Return phrases of a blanked comment, quoting the comment itself."""
    return tuple(replace(phrase, text=text[phrase.start : phrase.end]) for phrase in phrases)


def statuses(texts: list[str], known: np.ndarray, unsure: np.ndarray) -> np.ndarray:
    status = unsure * _UNSURE
    for row in np.flatnonzero(~known).tolist():
        status[row] = _UNKNOWN if texts[row].strip() else _EMPTY
    status[is_placeholder(texts)] = _PLACEHOLDER
    return _STATUSES[status]
