"""The general topics: the departments that issues roll up into, named to suit praise too."""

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

# Other names by which a topic file may add to a general topic, or switch it off.
ALIASES = {
    "错发漏发": "订单与库存",
    "身体不适": "健康与安全",
    "与宣传不符": "宣传与真伪",
    "故障与卡顿": "性能与稳定",
    "广告与打扰": "广告与推送",
    "外观与手感": "外观与视听",
    "位置与交通": "位置与环境",
    "玩法与内容": "内容与玩法",
    "匹配与队友": "匹配与平衡",
    "氪金": "付费与抽卡",
    "外挂与玩家环境": "社区环境",
    "运营与策划": "运营",
}
