"""Naming a group of opinions in its customers' own words, short and whole."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from baobian.analysis.issues.grouping import ASKING, Embeddings
from baobian.analysis.opinions.agreement import agreement
from baobian.analysis.opinions.reading import ClauseReading
from baobian.analysis.summary.quotes import is_printable, without_link

_CANDIDATES = 25
_DISPUTED = 0.15  # the agreement below which a name reads as the opposite (不怎么氪金)
_SHORTEST, _IDEAL, _LONGEST = 2, range(4, 9), 20
_OPENING = re.compile(
    r"""(?: [^是]{0,4}(?:缺点|不足|不好|问题|遗憾)的?(?:地方)?就?是
          | 最?(?:主要|重要|关键)的?是? | 总体来说 | 总的来说 | 个人(?:觉得|感觉|认为)
          | 我?(?:感觉|觉得)(?![不到]) | 真的是? | 真是 | 实在是? | 简直是? | 确实
          | 导致 | 唉 | 感受是 | 差评(?=...) | 它就?
          | 特别是 | 尤其是? | 为什么(?=.*[不没]) | 我(?=希望)
          | 这个? | 那个 | 你们的? | 这次的? | 今天的? | 现在的? | 结果 | 居然 | 竟然
          | 再就是 | 还是 | 还(?![不没款原])| 就(?![餐算]) | 也 | 又 | 且 | 虽然 | 因为 | \d[.、]
        )+""",
    re.VERBOSE,
)
_ONE_CASE = re.compile(
    r"[\d两三四五半](?:个|天|分|小时|次|块|元)|一个[多半小]|我"
)  # 等了两个小时, 我安装不了
# Words that lean on the rest of the comment (除了价格贵), a question, or a stutter (排队排队).
_DANGLING = re.compile(r"虽然|^(?:[是那你]|[出起下]来|除了|怎么|为[何啥]|难道)|是.+的$|^(..+)\1+$")
_ALSO = re.compile("(?<=..)(?<![么点再都怎何儿])也(?=[很太挺好多]|不错|非常|比较|一般)")
_VAGUE_REQUEST = re.compile(
    r"""(?: 希望|建议|请|求|望|能不能|能够?|可以|赶紧|尽快|快点?|该|商家|卖家|店家|官方|他们|你们?
          | 还?要|一|加强|更换|以后|下次|继续|多多?|有所|得到|加以|一下|下|了|的
          | 改[进善正革改]?|注意|解决|处理|重视|努力|加油|保持|修复?|优化|调整|更好|越[来做办]越好
        )+""",
    re.VERBOSE,
)
_ENDING = re.compile(
    r"(?:[\W_啊呀呢啦哦噢哟喔嘛哈呗耶]|(?<![酒网贴])吧|[都就]?不说了?|就算了|的话)+$"
)


def trimmed(clause: str) -> str:
    """Drop the words that tie a clause to its comment.

    >>> trimmed("但是感觉优惠券用不了啊"), trimmed("唯一的缺点就是隔音差")
    ('优惠券用不了', '隔音差')
    """
    text = _ALSO.sub("", _ENDING.sub("", without_link(" ".join(clause.split()))))
    opening = _OPENING.match(text)
    return text[opening.end() :] if opening and len(text) - opening.end() > _SHORTEST else text


def choose_name(clauses: Sequence[str], kind: str, centroid: Embeddings) -> str | None:
    """Return the wording that best stands for the group when it is read alone.

    `clauses` are the group's, and None means that none says anything.
    """
    wordings = Counter(map(trimmed, clauses))
    candidates = [text for text in wordings if _SHORTEST <= len(text) <= _LONGEST]
    candidates.sort(key=lambda text: -_prior(text, wordings[text]))
    if not (candidates := list(filter(is_printable, candidates))[:_CANDIDATES]):
        return None
    alone = ClauseReading.of(candidates)
    table, embeddings = alone.table, centroid.embed(alone)
    priors = np.array([_prior(text, wordings[text]) for text in candidates])
    priors -= 0.2 * (agreement(candidates, kind) < _DISPUTED)
    if kind == "request":
        priors += [0.1 * bool(ASKING.search(text)) for text in candidates]
    scores = (
        embeddings.likeness(centroid)[:, 0]
        + 0.2 * (table["kind"] == kind) * table["confidence"] * table["specific"]
        + priors[table["row"]]
        - table["row"].duplicated(keep=False)  # it is several clauses
    )
    name = candidates[table["row"][scores.idxmax()]]
    return None if _VAGUE_REQUEST.fullmatch(name) else name


def _prior(name: str, uses: int) -> float:
    too_short, too_long = (
        max(_IDEAL[0] - len(name.removesuffix("了")), 0),
        max(len(name) - _IDEAL[-1], 0),
    )
    flaws = 0.15 * (not name.isalpha()) + 0.1 * bool(_ONE_CASE.search(name))
    flaws += 0.08 * bool(_DANGLING.search(name))
    return 0.03 * np.log(uses) - 0.04 * too_short - 0.02 * too_long - flaws
