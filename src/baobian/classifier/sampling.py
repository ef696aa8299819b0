"""A bounded sample of a stream."""

from collections.abc import Sequence


class EvenSample:
    """Every nth text of a stream of any length, with n doubling whenever there are over `most`.

    >>> sample = EvenSample(4)
    >>> for batch in ("abc", "defg", "hij"):
    ...     sample.add(batch)
    >>> sample.texts
    ['a', 'e', 'i']
    """

    def __init__(self, most: int) -> None:
        self.most, self._step, self._passed = most, 1, 0
        self.texts: list[str] = []

    def add(self, texts: Sequence[str]) -> None:
        self.texts += texts[-self._passed % self._step :: self._step]
        self._passed += len(texts)
        while len(self.texts) > self.most:
            self.texts, self._step = self.texts[::2], 2 * self._step
