"""Widening an explanation's phrases, which may begin or end inside a word, to whole words."""

from collections.abc import Iterable

from baobian.explanation import Phrase
from baobian.text.normalising import Normaliser
from baobian.text.words import Segmenter


def whole_words(text: str, phrases: Iterable[Phrase], normaliser: Normaliser) -> tuple[Phrase, ...]:
    """Return phrases that cut no word, strongest first. Their weights have the same sum.

    Phrases that share a word become one, unless they pull against each other and the weaker has
    other words to keep. Then the stronger takes it.

    >>> whole_words("小哥很辛苦", [Phrase("哥很辛", 1, 4, 2.0)], Normaliser())
    (Phrase(text='小哥很辛苦', start=0, end=5, weight=2.0),)
    """
    words = _word_of_each_character(text, normaliser)
    widened: list[Phrase] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.start):
        start, end = words[phrase.start][0], words[phrase.end - 1][1]
        weight = phrase.weight
        if widened and start < widened[-1].end:
            last = widened.pop()
            border = last.end if abs(last.weight) >= abs(weight) else start
            if last.weight * weight < 0 and last.start < border < end:
                widened.append(Phrase(text[last.start : border], last.start, border, last.weight))
                start = border
            else:
                start, weight = last.start, last.weight + weight
        widened.append(Phrase(text[start:end], start, end, weight))
    return tuple(sorted(widened, key=lambda phrase: -abs(phrase.weight)))


def _word_of_each_character(text: str, normaliser: Normaliser) -> list[tuple[int, int]]:
    """Cut the normalised text, so that Traditional script is cut as well as Simplified."""
    normalised, origins = normaliser.trace(text)
    words = [(at, at + 1) for at in range(len(text))]
    for _, begin, stop in Segmenter(stop_words=()).spans(normalised):
        start, end = int(origins[begin]), int(origins[stop - 1]) + 1
        words[start:end] = [(start, end)] * (end - start)
    return words
