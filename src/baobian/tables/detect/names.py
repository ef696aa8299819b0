"""What platforms and people call their columns."""

import re
import unicodedata
from functools import lru_cache

_SIMPLIFIED = str.maketrans(
    "評論價內標籤簽類別時間發佈體級數號單訂戶稱覆復題鏈連結簡鋪舖產動遊戲門買賣註傾極緒圖見饋議總滿後創記錄點讚",
    "评论价内标签签类别时间发布体级数号单订户称复复题链连结简铺铺产动游戏门买卖注倾极绪图见馈议总满后创记录点赞",
)
_REMARK = "(?:评论|评价|点评|留言|短评|影评|书评|评语|反馈|吐槽|弹幕|初评|首评)"
_WRITER = "(?:用户|买家|顾客|客户|玩家|商品|初次|首次|原始|一级|主)?"

# For each role, patterns for the whole name, from the surest to the weakest.
_ROLES = {
    "text": (
        f"{_WRITER}{_REMARK}(?:内容|正文|文本|详情|文字)"
        "|(?:comment|review|rate|feedback)s?(?:text|content|body)|text|文本",
        f"{_WRITER}{_REMARK}|(?:微博|消息|短信)?(?:内容|正文)|文本内容|句子"
        "|(?:user|customer)?(?:comment|review|feedback)s?|contents?|body|sentence|textraw|fulltext",
        f".*(?:{_REMARK}|内容|正文|文本|意见|建议|心得|感受|comment|review|content|text|feedback).*"
        "|message|msg|tweet|post|微博|消息",
    ),
    "follow_up": (
        ".*(?:追评|追加评[论价]|append(?:ed)?(?:comment|review)|followup|after(?:user)?comment).*",
    ),
    "label": (
        "labels?|(?:人工|真实|正确)(?:标签|标注|分类|类别)|标注(?:结果)?|(?:true|gold|human)label",
        "情[感绪](?:倾向|极性|标签|类别|分类|类型)?|倾向|极性|褒贬|正负面|好中?差评|意图|抽检"
        "|sentiment(?:label)?|polarity|emotion|intent|class|target|y|groundtruth|votedup|是否好评",
        "标签|类别|分类|类型|(?:评[价论]|问题|工单|投诉)(?:类型|类别|分类)|category|cat|type|tag",
    ),
    "rating": (
        "(?:用户|总体?|综合|商品|评[价论])?(?:评分|星级|打分|分数|得分|评级|星数|星等|等级)|总分|几星|pingfen"
        "|(?:user|review|overall|comment)?(?:rating|score|star)s?(?:rating)?|rate|满意度|推荐程度",
        ".*(?:评分|星级|打分|rating).*",
    ),
    "date": (
        f"(?:{_REMARK}|发[布表]|创建|提交)(?:时间|日期)|created(?:at|time)?|creat(?:e|ion)time"
        "|(?:comment|review|rate|publish|post|pub)(?:ed)?(?:time|date|at)",
        "时间|日期|date|time|datetime|timestamp|ctime|at",
        ".*(?:时间|日期|time|date).*|updated(?:at)?",
    ),
    "group": (
        "(?:店铺|门店|商家|商户|酒店|餐厅|活动)(?:名称?)?|(?:shop|store|hotel|campaign)(?:name)?",
        "(?:商品|产品|游戏|应用|品牌|文章)(?:名称?|标题)?|(?:app)?版本号?"
        "|(?:product|item|game|app|brand)(?:name|title)?|(?:app)?version",
        "品类|类目|渠道|平台|来源|城市|地区|category|channel|platform|source|city|region|sku",
    ),
    # Columns that are often wordy, or named after the comment, and yet are something else.
    "other": (
        ".*(?:回复|答复|解释|标题|名称|昵称|用户名|简介|签名|地址|属地|链接|网址|图片|规格|型号"
        "|编号|单号|序号|时间|日期|评[论价][人者数]|reply|response|title|name|author|bio"
        "|description|signature|address|location|url|link|image|sku|count).*"
        "|.*id|(?:商品|产品|店铺|门店)名?|用户|买家|作者|user|product|reviewer|点赞数?|index",
    ),
    # What classify and review add: a model's guess is never taken for a person's label.
    "added": ("predicted|confidence|status",),
}
_PATTERNS = {role: [re.compile(tier) for tier in tiers] for role, tiers in _ROLES.items()}
_LOOSE = {"text": 2, "rating": 1, "date": 2}


def plain(name: str) -> str:
    """Fold a name's width, case and script, and drop its punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).lower().translate(_SIMPLIFIED))


@lru_cache(maxsize=4096)
def rank(name: str, role: str) -> int | None:
    """Return how surely a name announces a role, 0 being the surest, or None if it does not.

    >>> rank("評論內容", "text"), rank("Review", "text"), rank("订单号", "text")
    (0, 1, None)
    """
    if len(name) > 120:
        return None
    stem = plain(re.sub(r"[(（].*[)）]$|_\d+$", "", name))
    return next((tier for tier, form in enumerate(_PATTERNS[role]) if form.fullmatch(stem)), None)


def is_familiar(name: str) -> bool:
    """Whether a cell is so usual a column name that its row is likely to be the header."""
    if any(
        (tier := rank(name, role)) is not None and tier != _LOOSE.get(role)
        for role in ("text", "label", "rating", "date", "group")
    ):
        return True
    return len(name) <= 12 and plain(name) in {"id", "序号", "订单号", "用户名", "昵称", "追评"}
