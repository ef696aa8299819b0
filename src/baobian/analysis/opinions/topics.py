"""The general topics: the departments that issues roll up into, named to suit praise too."""

from collections import Counter
from collections.abc import Sequence

from baobian.explanation import Language

# In the order of the network's outputs, whose last is "none of these".
TOPICS = {
    "配送物流": "Delivery",
    "订单与库存": "Orders and stock",
    "质量做工": "Quality",
    "价格": "Price",
    "服务态度": "Service",
    "售后退换": "After-sales and refunds",
    "包装": "Packaging",
    "味道口感": "Taste and smell",
    "分量大小": "Portion and size",
    "新鲜度": "Freshness",
    "卫生": "Hygiene",
    "健康与安全": "Health and safety",
    "使用效果": "How well it works",
    "宣传与真伪": "Claims and authenticity",
    "性能与稳定": "Performance and stability",
    "账号与登录": "Accounts and login",
    "优惠促销": "Promotions",
    "广告与推送": "Adverts and notifications",
    "功能与操作": "Features and ease of use",
    "外观与视听": "Look and sound",
    "硬件": "Hardware",
    "房间与设施": "Rooms and facilities",
    "位置与环境": "Location and surroundings",
    "内容与玩法": "Content and gameplay",
    "匹配与平衡": "Matchmaking and balance",
    "付费与抽卡": "In-game spending",
    "社区环境": "Community",
    "运营": "Operations",
}


def topic_in(topic: str | None, lang: Language) -> str | None:
    """Return a topic's name in a language. A user's may give both, as "会员卡 / Membership".

    >>> [topic_in(topic, "zh") for topic in ("会员卡 / Membership", "App / Web", "售前 / 售后")]
    ['会员卡', 'App / Web', '售前 / 售后']
    """
    if topic is None:
        return None
    name, _, english = topic.partition(" / ")
    if name.isascii() or not english.isascii():
        return topic
    return name if lang == "zh" else english or TOPICS.get(name, name)


def majority(topics: Sequence[str | None]) -> str | None:
    """Return the topic of at least half of some opinions, if they have one."""
    commonest = Counter(filter(None, topics)).most_common(1)
    return commonest[0][0] if commonest and 2 * commonest[0][1] >= len(topics) else None
