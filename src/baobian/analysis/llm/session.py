"""Asking about many comments: in batches, side by side, again if need be, and never twice."""

import hashlib
import json
import logging
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, Self

from baobian._utils import progress
from baobian.analysis.llm.client import BadReplyError, Client
from baobian.analysis.llm.endpoint import LLM
from baobian.errors import InputError, OutputError

log = logging.getLogger(__name__)

LONGEST = 1000  # the characters of a comment that are sent
# The most comments and characters in a request, on the first try and on each later one.
_BATCHES = ((40, 3000), (8, 600), (1, 0))
_FAILURES_TO_GIVE_UP = 10  # comments, if they also outnumber the answered ones
_TOKENS_A_CHARACTER = 0.7


def sample(texts: Mapping[int, str], limit: int) -> dict[int, str]:
    """Draw rows at random, by a hash, so that a longer export draws mostly the same ones again."""
    seen: Counter[str] = Counter()
    keys = {}
    for row, text in texts.items():
        seen[text] += 1
        keys[row] = _digest(text, seen[text])
    return {row: texts[row] for row in sorted(keys, key=keys.__getitem__)[:limit]}


def batches(texts: Sequence[str], most: int, characters: int) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        if batch and (len(batch) == most or sum(map(len, batch)) + len(text) > characters):
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch


class Session:
    """A run's requests and its cache. As a context manager, it ends by logging the tokens used."""

    def __init__(self, llm: LLM) -> None:
        self.llm, self._cause = llm, "the answer was left out"
        self._lock, self._is_over = threading.Lock(), False
        try:
            if llm.cache:
                Path(llm.cache).parent.mkdir(parents=True, exist_ok=True)
            self._cache = sqlite3.connect(llm.cache or ":memory:", 60, check_same_thread=False)
            self._cache.execute("create table if not exists answers (key primary key, answer)")
        except (OSError, sqlite3.Error) as error:
            raise OutputError.of("unwritable", path=str(llm.cache), cause=str(error)) from error
        self._client = Client(llm)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._is_over = True
            self._cache.close()
        self._client.close()
        usage = self._client.usage
        tokens = (f"{sum(each[side] for each in usage):,}" for side in (0, 1))
        log.info(
            "%s used %s tokens in and %s out, in %d replies.", self.llm.model, *tokens, len(usage)
        )

    def announce(self, texts: Sequence[str], *, per_request: int, per_comment: int) -> None:
        """Say where the texts will go, given the tokens that each request and comment adds."""
        distinct = list(dict.fromkeys(texts))
        tokens = _TOKENS_A_CHARACTER * sum(map(len, distinct)) + per_comment * len(distinct)
        tokens += per_request * len(list(batches(distinct, *_BATCHES[0])))
        log.info(
            "Sending %s comments, masked, to %s at %s: about %s tokens, less what is cached.",
            *(f"{len(texts):,}", self.llm.model, self.llm.url, f"{round(tokens, -2):,.0f}"),
        )

    def ask_once(self, instructions: str, texts: Sequence[str], check: Callable[[Any], Any]) -> Any:
        """Ask about the first texts together, and fewer if that fails. Return None if all fail.

        `check` returns an answer as it is to be kept, or raises `ValueError` or `TypeError`.
        """
        whole = _numbered(next(batches(texts, 400, 15_000)))
        if (answer := self._recall(instructions, whole)) is not None:
            return answer
        for characters in (15_000, 4000, 1000):
            data = _numbered(next(batches(texts, 400, characters)))
            if (answer := self._checked(check, self._ask(instructions, data))) is not None:
                self.remember(instructions, {whole: answer})
                break
        return answer

    def ask_each(
        self,
        instructions: str,
        texts: Sequence[str],
        check: Callable[[Any, str], Any],
        subject: str = "",
        restore: Callable[[Any], Any] = lambda answer: answer,
    ) -> dict[str, Any]:
        """Return the answers that passed `check`, by text. Raise `InputError` if most did not.

        They are cached under `subject`, or else under the instructions. `restore` is given each
        that is found there, and returns None to have it asked again.
        """
        subject = subject or instructions
        recalled = {text: self._recall(subject, text) for text in texts}
        answers = {text: x for text, kept in recalled.items() if kept and (x := restore(kept))}
        failed: list[str] = []

        def settle(batch: list[str]) -> int:
            for size in _BATCHES:
                for part in batches([text for text in batch if text not in answers], *size):
                    if len(failed) >= max(_FAILURES_TO_GIVE_UP, len(answers) + 1):
                        raise self.failure()
                    reply = self._ask(instructions, _numbered(part)) or {}
                    found = {
                        text: answer
                        for at, text in enumerate(part, start=1)
                        if (answer := self._checked(check, reply.get(str(at)), text)) is not None
                    }
                    self.remember(subject, found)
                    answers.update(found)
                    failed.extend(part if size == _BATCHES[-1] and not found else ())
            return len(batch)

        new = [text for text in recalled if text not in answers]
        task = progress.long_task("Reading by the language model", len(new))
        with task as advance, ThreadPool(self.llm.workers) as pool:  # Ctrl+C waits for no reply
            for done in pool.imap_unordered(settle, batches(new, *_BATCHES[0])):
                advance(done)
        if len(failed) > len(answers):
            raise self.failure()
        if failed:
            log.warning("%d comments are left to baobian's own model: %s", len(failed), self._cause)
        return {text: answers[text] for text in recalled if text in answers}

    def remember(self, subject: str, answers: Mapping[str, Any]) -> None:
        rows = [(self._key(subject, text), json.dumps(x)) for text, x in answers.items()]
        with self._lock, self._cache:
            self._cache.executemany("replace into answers values (?, ?)", rows)

    def failure(self) -> InputError:
        return InputError.of("llm_failed", model=self.llm.model, cause=self._cause)

    def _recall(self, subject: str, text: str) -> Any:
        query = "select answer from answers where key = ?"
        row = self._cache.execute(query, [self._key(subject, text)]).fetchone()
        return row and json.loads(row[0])

    def _key(self, subject: str, text: str) -> bytes:
        return _digest(self.llm.model, subject, text)

    def _ask(self, instructions: str, data: str) -> dict[str, Any] | None:
        if self._is_over:
            raise self.failure()
        try:
            return self._client.ask(instructions, data)
        except BadReplyError as error:
            self._cause = str(error)
            return None

    def _checked(self, check: Callable[..., Any], answer: Any, *text: str) -> Any:
        try:
            return None if answer is None else check(answer, *text)
        except (ValueError, TypeError, LookupError):
            self._cause = "the answer did not fit the comment, or the form that was asked for"
            return None


def _numbered(texts: Sequence[str]) -> str:
    """As JSON strings, one a line, no text can end itself or pass for another."""
    return json.dumps(dict(enumerate(texts, start=1)), ensure_ascii=False, indent=0)


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]
