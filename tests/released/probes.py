"""Model-written probes. They are stored beside the answers, so editing these changes no test."""

from itertools import product
from random import Random

import pandas as pd

THINGS = ["", "米饭", "这家的烤鱼", "客服", "快递", "屏幕", "房间", "面膜", "新版本"]
OPINIONS = "好吃 新鲜 满意 完美 惊艳 不错 快 难吃 失望 慢 贵 差劲 垃圾 一般 还行 大 少 呵呵".split()  # noqa: SIM905
MODIFIERS = """不 没 没有 并不 不是 不会让你 算不上 从来没 一点也不 不太 不是很 不是不 不得不 木有
    很 非常 超级 太 过于 有点 稍微 比较 真的很 很不 太不 没有那么""".split()  # noqa: SIM905
FRAMES = """{}，但是{} {}但是{} 虽然{}，不过{} {}。可惜{} {}，就是{} 就是{}，{} {}，我看就是{}
    本以为{}，结果{} 本来{}，没想到{} 要是{}就好了，{} 如果{}，{} 难道{}吗？{} 这也叫{}？{}
    {}，总之{} {}总体{}，{} {}、{}；{}！ {}……{}~ 即使{}也{} {}。{}。但{}，{} {}，{}。却{}。{}
    {}，我却{} {}，这就是{} {}：{}？{}""".split()  # noqa: SIM905
WRITTEN = [
    *(None, "", " ", "\n\t", "\u200b", "。。。", "？", "鑫犇淼", "ㅋㅋㅋ", "好", "差", "不"),
    *("此用户未填写评价内容", "此用戶未填寫評價內容。", "系统默认好评", "转发微博", "暂无评价"),
    *("别信默认好评，很难吃", "该评论已被删除", "15天内买家未作出评价"),
    *("米饭很好吃", "汉堡太难吃", "奶茶多少钱", "米飯很好吃！", "披萨 分量少 很失望", "贵但值"),
    *(
        "這個軟體一點也不好用",
        "服務態度很差，不會再來",
        "雖然貴，但是質量沒話說",
        "出貨速度很快 推",
    ),
    *("ＡＰＰ太卡了！！！！！", "ＧＯＯＤ，１００分", "App 很 好用", "not good, too slow", "YYDS"),
    *("very nice but a bit small", "好 but 贵", "好　贵", "好好好好好好好", "太慢了了了了了了"),
    *(
        "👍",
        "👍👍👍👍👍",
        "😡差评",
        "好吃哭了😭",
        "👍🏻❤️",
        "👨‍👩‍👧都爱吃",
        "[微笑]真行",
        "[怒][怒]",
    ),
    *("<p>很好吃</p>", "太慢<br/>差评", "不错&hellip;&amp;便宜", "&#22909;吃", "a<b 不好 c>d"),
    *(
        "@小王 多少钱",
        "回复@小王:太难吃了",
        "很好吃@小李",
        "@客服你们的东西实在是太差了吧",
        "＠店家 赞",
    ),
    *("https://example.com/a?b=1 不好用", "看www.example.com很划算", "a@example.com 没人回"),
    *("#新品# 一般般", "等了120分钟", "5星好评", "1星都不想给", "9.9元还要啥自行车", "12345678"),
    *("真快啊，才半个月就到了", "质量真好，用了整整一天", "呵呵，我谢谢你", "可真行，又漏了"),
    *("一点异味都没有", "一点异味都没有啊", "一点异味都没有的啊", "异味都没有。", "卡顿也没有，好"),
    *("没有卡顿和死机", "没有卡顿或者死机", "没有卡顿死机发热", "不好吃和难吃", "不新鲜、不好吃"),
    *("不打折也划算", "不泛白不搓泥", "不油不腻", "不加糖不好吃", "不甜不好", "不也挺好"),
    *("好像还没到", "好不容易才到", "好吃吗", "好吃吗？不好吃", "没过敏，很好用", "不，好吃"),
    *("很好吃\n送得太慢", "但是", "，，但是好吃", "不是不是不好", "没有不满意，没有不好"),
    *("好" * 600, "好吃，" * 300, "太慢了差评" * 280, "很好吃，" * 254 + "但是难吃"),
]
SHOPS = ["北店", "南店", "东店", " 北店 ", "Ａ店", "a店", "西店", None, "", "N/A", "-"]
PRICES = [
    *(8, 12.5, 30, 55, 0, -3, "12", "¥30", "￥ 21", "$9", "15元", "１８", "1,200", "1.2万", "3k"),
    *("0.02k", "0.003万", "40+", "45%", "1e1", ".5", "面议", None, "", "null", "--"),
]
DATES = [
    *("2025-01-15", "2025/3/5", "2025.4.20", "2025年5月6日", "25-06-18", "20250720", "2025年8月"),
    *("2025-09-09 21:30:05", "2025年10月1日 下午3点", "2025-11-11T00:10:00Z", "２０２５／２／２"),
    *("25/12/2025", "5/3/2025", "45800", 45900.5, "1750000000", "1760000000000", "Mar 5, 2025"),
    *("5 Oct 2025", "Tue Jul 01 10:00:00 +0800 2025", "发布于 2025-02-14", "2019-01-01"),
    *("1970-01-01", "2025-02-30", "待定", None, "", "NaT"),
]


def comments():
    """Dates such as 昨天 or 3月5日 are left out: they depend on the day of the test."""
    pick = Random(0).choice

    def clause():
        return pick(THINGS) + pick(["", pick(MODIFIERS)]) + pick(OPINIONS)

    def sentence(frame):
        return frame.format(*(clause() for _ in range(frame.count("{}"))))

    texts = [
        *WRITTEN,
        *(pick(THINGS) + modifier + pick(OPINIONS) for modifier in MODIFIERS * 6),
        *(  # each distance at which a modifier may or may not reach its word
            modifier + "我们家这个月的那份饭菜"[:gap] + pick(OPINIONS[:10])
            for modifier, gap in product(["不", "没有", "从来没", "很", "有点", "太"], range(12))
        ),
        *map(sentence, FRAMES * 12),
        *("。".join(sentence(pick(FRAMES)) for _ in range(count)) for count in range(2, 22)),
    ]
    return [
        {"text": text, "店铺": pick(SHOPS), "价格": pick(PRICES), "日期": pick(DATES)}
        for text in texts
    ]


def orders(count, seed):
    """Rows for the estimators of tables, with gaps."""
    random = Random(seed)
    rows = []
    for _ in range(count):
        shop, minutes = random.choice(["北店", "南店", "东店", "西店"]), random.randint(10, 90)
        price = random.randint(5, 30) + 20 * (shop == "南店")
        late = minutes + random.gauss(0, 8) > (35 if shop in ("北店", "东店") else 65)
        cells = {"店铺": shop, "分钟": minutes, "价格": price, "远": "是" if minutes > 50 else "否"}
        cells = {name: cell if random.random() > 0.1 else None for name, cell in cells.items()}
        rows.append(cells | {"label": "差评" if late else "中评" if price > 25 else "好评"})
    return rows


def table_for(name, rows):
    table = pd.DataFrame(rows).drop(columns="label")
    takes_counts = name.startswith(("Multinomial", "Complement"))
    return table[["分钟", "价格"]] if takes_counts else table
