"""Comments that name up to three subjects, or none."""

import numpy as np

PHRASES = {
    "退货": ["我要退货", "怎么退货", "退货被拒了"],
    "发票": ["发票没开", "请开发票", "发票抬头错了"],
    "物流/配送": ["快递太慢", "快递还没到", "快递员很凶"],
}
CHAT = ["你好", "在吗", "麻烦看一下", "昨天下的单", "谢谢", "等了很久", "有人吗"]
BOTH = "我要退货，另外发票也没开"


def tagged(n_rows, seed=0):
    random, texts, labels = np.random.default_rng(seed), [], []
    for _ in range(n_rows):
        own = [label for label in PHRASES if random.random() < 0.35]
        parts = [*random.choice(CHAT, 2), *(random.choice(PHRASES[label]) for label in own)]
        texts.append("，".join(random.permutation(parts)))
        labels.append(own)
    return texts, labels


def noisy(n_rows, seed):
    """The same, with one label in seven dropped or added."""
    texts, labels = tagged(n_rows, seed)
    random = np.random.default_rng(seed)
    return texts, [
        [label for label in PHRASES if (label in own) != (random.random() < 0.15)] for own in labels
    ]
