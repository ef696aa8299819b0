"""The whole-word phrases that lead a model most strongly to each of its answers."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import sparse

from baobian.classifier.rules.cues import find_phrases
from baobian.text.markup import LINK
from baobian.text.normalising import Normaliser
from baobian.text.words import Segmenter

_SEGMENTED_CHARACTERS = 100_000
_MOST_CANDIDATES = 3000
_LONGEST = 8
_FEWEST_USES = 2
_CLEAR_EFFECT, _FLOOR = 1.0, 1e-6  # in log odds; in probability
_AS_A_WORD = 0.5  # of its occurrences. Below that, a search for it mostly finds other words.
# These may go with a class, yet convince nobody until they are part of a pair: 太慢, 没送.
_VAGUE = """
很 太 挺 真 更 最 较 比较 非常 特别 超 超级 有点 都 也 还 就 才 又 再 只 却 但 而 不 没
没有 不是 有 要 想 说 会 能 可以 给 让 被 用 做 来 去 到 上 下 里 后 过 看 点 一 两 多 人
你 吗 啦 嘛 对 比 像 什么 怎么 这么 那么 这样 就是 还是 也是 都是 但是 可是 不过 如果 一直 已经
现在 时候 知道 觉得 感觉 你们 为什么 不会 很多 可能 应该 出来 这种 其实
"""


def rank_phrases(
    texts: list[str],
    probabilities: np.ndarray,
    predict: Callable[[list[str]], np.ndarray],
    normaliser: Normaliser,
) -> list[list[str]]:
    """Return the phrases that speak for each class, strongest first.

    A phrase must go with the model's answers to `texts`, by its log odds ratio, and must pull the
    model that way when it stands alone, or it may be a mere bystander. Its strength is the product
    of the two, times the log of its uses so that a rare phrase does not lead by luck.
    """
    answers, n_classes = probabilities.argmax(axis=1), probabilities.shape[1]
    n_segmented = np.searchsorted(np.cumsum([len(t) for t in texts]), _SEGMENTED_CHARACTERS) + 1
    uses = _words_and_pairs(normaliser.normalise(texts[:n_segmented]))
    phrases = [phrase for phrase, _ in uses.most_common(_MOST_CANDIDATES)]
    if not phrases:
        return [[] for _ in range(n_classes)]
    rows, numbers = find_phrases(phrases, texts, normaliser)
    occurrences = np.bincount(numbers[rows < n_segmented], minlength=len(phrases))
    is_word = np.array([uses[phrase] for phrase in phrases]) >= _AS_A_WORD * occurrences

    holds = sparse.csr_array(
        (np.ones(len(rows), bool), (numbers, rows)), (len(phrases), len(texts))
    )
    inside = holds @ np.eye(n_classes)[answers]  # (phrases, classes) comments
    outside = inside.sum(axis=1, keepdims=True) - inside
    shares = (np.bincount(answers, minlength=n_classes) + 1) / (len(texts) + n_classes)
    log_odds = np.log((inside + 2 * shares) / (outside + 2 * (1 - shares)) * (1 - shares) / shares)
    strengths = (
        log_odds * _effects(phrases, predict) * np.log(np.maximum(inside, 1)) * is_word[:, None]
    )
    return [
        [phrases[at] for at in np.argsort(-own, kind="stable")[: np.sum(own > 1e-9)]]
        for own in strengths.T
    ]


def _effects(phrases: list[str], predict: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    """Return how far each phrase raises the log odds of each class, or 0 if not far."""
    probabilities = predict(["", *phrases])
    log_odds = np.log((probabilities + _FLOOR) / (1 - probabilities + _FLOOR))
    # Either may lean one way by itself: saying nothing, or the usual phrase.
    effects = log_odds[1:] - np.minimum(log_odds[0], np.median(log_odds, axis=0))
    is_far = effects >= np.clip(effects.max(axis=0) / 2, 0, _CLEAR_EFFECT)  # even in a timid model
    return effects * is_far


def distinct(phrases: list[str], count: int) -> list[str]:
    """Return the first `count` phrases that neither hold an earlier one nor are part of one.

    >>> distinct(["难吃", "太难吃", "太慢", "慢", "差评"], 3)
    ['难吃', '太慢', '差评']
    """
    kept: list[str] = []
    for phrase in phrases:
        if len(kept) == count:
            break
        if not any(phrase in earlier or earlier in phrase for earlier in kept):
            kept.append(phrase)
    return kept


def _words_and_pairs(texts: list[str]) -> Counter[str]:
    """Count words, and pairs with nothing between them, such as 不 and 好吃."""
    spans = Segmenter().spans("\n".join(texts))
    uses = Counter(word for word, _, _ in spans)
    uses.update(one + two for (one, _, end), (two, start, _) in pairwise(spans) if end == start)
    for word in _VAGUE.split():
        del uses[word]
    return Counter({p: n for p, n in uses.items() if n >= _FEWEST_USES and _is_readable(p)})


def _is_readable(phrase: str) -> bool:
    is_fragment = phrase.isascii() and (len(phrase) == 1 or not any(map(str.isalpha, phrase)))
    hides_a_link = LINK in phrase and phrase != LINK
    return len(phrase) <= _LONGEST and phrase.isprintable() and not (is_fragment or hides_a_link)
