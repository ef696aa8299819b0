"""Labels from the classes' descriptions alone: by a language model, or else by the clause model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from baobian._utils import progress
from baobian.analysis.issues.vectors import PhraseVectors, idf, means, terms, tf_idf, unit
from baobian.analysis.llm import prompts
from baobian.analysis.llm.endpoint import LLM
from baobian.analysis.opinions.clause_model import builtin_clause_model
from baobian.analysis.opinions.predictions import ClauseModel
from baobian.errors import InputError
from baobian.text import normalise
from baobian.text.masking import presentable

_ROUNDS, _DOUBTFUL = 2, 0.25  # chosen on the training rows of `tickets`
_BATCH = 1000

Guess = tuple[str, bool]  # a class, and whether it is sure


def label(
    texts: Sequence[str],
    classes: Mapping[str, str],
    *,
    llm: LLM | None = None,
    clause_model: ClauseModel | None = None,
) -> pd.DataFrame:
    """Give comments their first labels, for a classifier to learn from.

    Args:
        texts: The comments.
        classes: Each class's name, and a line on what belongs in it.
        llm: A language model to read them, or a random sample if they are past its limit.
        clause_model: What compares them with the classes otherwise.

    Returns:
        A row for each text. Its `status` is "ok", "doubtful", "empty", or "unread" past the limit.
        Only the first has a `label`, and the first two have a `guess`.
    """
    if len(classes) < 2:
        raise InputError.of("bad_classes", names=list(classes))
    filled = {row: text for row, text in enumerate(texts) if text.strip()}
    chosen, guesses = _by_llm(llm, filled, classes) if llm else (filled, {})
    if len(guesses) < len(chosen):
        embed = PhraseVectors(clause_model or builtin_clause_model())
        ours = _by_similarity(list(chosen.values()), classes, embed)
        guesses = dict(zip(chosen, ours, strict=True)) | guesses
    rows: list[tuple] = [(None, None, "unread" if text.strip() else "empty") for text in texts]
    for row, (name, is_sure) in guesses.items():
        rows[row] = (name, name, "ok") if is_sure else (None, name, "doubtful")
    return pd.DataFrame(rows, columns=["label", "guess", "status"], dtype=object)


def _by_llm(
    llm: LLM, texts: dict[int, str], classes: Mapping[str, str]
) -> tuple[dict[int, str], dict[int, Guess]]:
    """Return the texts that were sent, and the guesses that came back."""
    from baobian.analysis.llm.session import LONGEST, Session, sample  # it needs the extra

    def check(answer: Any, text: str) -> Guess:
        name, is_sure = answer
        if name not in classes:
            raise ValueError(name)
        return name, is_sure is True

    listing = "\n".join(f'"{name}": {presentable(about)}' for name, about in classes.items())
    instructions = prompts.LABEL.substitute(classes=listing)
    sent = {row: presentable(text)[:LONGEST] for row, text in sample(texts, llm.limit).items()}
    with Session(llm) as session:
        session.announce(list(sent.values()), per_request=200 + len(listing), per_comment=20)
        answers = session.ask_each(instructions, list(sent.values()), check)
    return sent, {row: answers[text] for row, text in sent.items() if text in answers}


def _by_similarity(
    texts: list[str], classes: Mapping[str, str], embed: PhraseVectors
) -> list[Guess]:
    """Take the nearest description, in meaning and in wording, with Rocchio's relevance feedback.

    Each class's rows with the narrowest lead over another class are doubtful.
    """
    names, own = list(classes), np.arange(len(classes))
    phrases = list(map(normalise, [*map(":".join, classes.items()), *texts]))
    starts = progress.track(range(0, len(phrases), _BATCH), "Reading comments")
    vectors = np.vstack([embed(phrases[at : at + _BATCH]) for at in starts])
    marks = terms(phrases)
    wording = tf_idf(marks, idf(marks, smoothing=0.5))

    def similarity(members: np.ndarray) -> np.ndarray:
        averaging = means(members)
        meaning = vectors @ unit(averaging @ vectors).T
        words = wording @ unit((averaging @ wording).toarray()).T
        return meaning / (meaning.std() + 1e-9) + words / (words.std() + 1e-9)

    scores = described = similarity(np.append(own, np.full(len(texts), -1)))
    for _ in range(_ROUNDS):
        scores = described + similarity(np.append(own, scores[len(own) :].argmax(axis=1)))
    scores = scores[len(own) :]
    best, (second, first) = scores.argmax(axis=1), np.sort(scores, axis=1)[:, -2:].T
    is_sure = pd.Series(first - second).groupby(best).rank(pct=True) > _DOUBTFUL
    return [(names[at], sure) for at, sure in zip(best, is_sure, strict=True)]
