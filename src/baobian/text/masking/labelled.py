"""Details that are known by the words before them: 微信号是…, 密码…, 订单号…."""

import re
from collections.abc import Iterator

from baobian.text.masking.numbers import MOBILE, UNIT, is_public
from baobian.text.masking.spans import HAN, Span

_SECRET = (
    "密码|口令|暗号|门禁[码号]?|门锁|密钥|秘钥|卡密|尾号|后[四4六6]位|房间?号|门牌号?"
    "|(?:验证|校验|动态|[取提收][件货餐票]|兑换|激活|核销|邀请|提取|安全|开[门锁]|解锁|授权|的|券)码"
)
_ACCOUNT = (
    "[微薇威徽v]信(?:同?号)?|[账帐][号户]名?|用户名|登录名|昵称|网名|扣扣|企鹅号?|绿泡泡|旺旺|加(?:我[vq微薇]?|[vq微薇])"
    "|(?:抖音|快手|小红书|微博|淘宝|京东|钉钉|游戏|会员|我的|[工学微])号|支付宝|邮箱"
)
_NUMBER = (
    "单号|[订运工保]单|[款货务]单|快递|编[号码]|号码|卡号?|证[号件]?|护照号?|车牌号?|电话|手机号?|座机|分机|联系"
    "|(?:流水|序列|车架?|票|病历|住院|就诊|合同|交易|预约|预订|确认|物流|[户案])号|致电|回电|拨打"
)
_LABEL = re.compile(
    rf"""
    (?=[v{HAN}]) (?: (?P<secret>{_SECRET}) | (?P<account>{_ACCOUNT}) | {_NUMBER} )
  | (?=[a-z]) (?<![a-z]) (?:
        (?P<latin_secret> password|passcode|pwd|pin|cvv|token|secret|session|(?:key|sign)(?==) )
      | (?P<latin_account> [vw]x|qq|u?id|wechat|weixin|line|[vq](?=[:号]) )
      | tel|phone|imei|sn
    )(?![a-z])
    """,
    re.VERBOSE,
)
_ACCOUNTS_HEADING = re.compile(
    rf"""
    (?:用户|会员|买家|客户|顾客|玩家|user|member|buyer|customer|author|account)?
    (?: {_ACCOUNT} | qq号? | (?:u|open|union)id | (?:nick|screen|login)name )
  | (?:用户|会员|买家|客户|顾客|玩家|user|member|buyer|customer|author|account)
    (?: 卡?号 | 编[号码] | id | no | number )
  | (?:买家)?会员名 | (?:user|member|buyer|author)name
    """,
    re.VERBOSE,
)
# What may stand between a label and its value: marks alone, or a few words in the same clause.
_CLOSE = re.compile(r"(?:[ :=是为叫号码\"'“「【(\[]|就是)*")
_LEAD = rf"[{HAN} :=\"'“「【(\[]{{0,7}}?"
_WORD = r"[a-z\d]++(?:[_\-.·@#/][a-z\d]++|[ ,、]\d++(?![a-z])){0,20}+"
_VALUE = re.compile(rf"{_LEAD}({_WORD})")
_PASSWORD = re.compile(rf"{_LEAD}([#*]?{_WORD}(?:[!@#$%&*+_][a-z\d]*+){{0,9}})")
_BEFORE_LABEL = re.compile(
    r"(?<![a-z\d_.\-])([a-z\d_.\-]{5,30}) ?[,这就]{0,2}是我的?(?:[微v]信|qq|[账帐]号)"
)
_KEYPAD = re.compile(r"#\d{4,8}#|\*\d{4,8}#|(?<![a-z\d])\d{4,8}#")

_VERSION = re.compile(r"v?\d{1,3}(?:\.\d{1,3}){1,3}|\d+\.\d\d?")
_PRODUCT = re.compile(
    r"(?:i(?:phone|pad|os|cloud|tunes)|android|windows|apple|huawei|xiaomi|redmi|vivo|oppo|mate"
    r"|steam|taptap|google|facebook|wechat|wifi|app|bug|vip|plus|pay|face|touch|error|ok)"
    r"(?:\d{0,2}(?:pro|max|plus|id|s)*)"
)
_NICKNAME = re.compile(
    rf"""
    (?:id|昵称|网名|旺旺|(?:用户|角色|[账帐][号户]|游戏|微信|微博|抖音)名[字称]?|(?:微信|抖音|小红书)号)
    (?<![a-z]{{2}}id)
    (?: (?:\ ?:|[是为叫]做?:?|(?<=id)\ (?=[{HAN}])|(?=[“「【\"]))\ ?[“「【\"]? )
    (?!什么|啥|多少|[不没都就也还很太能可要会被和跟用在有那这]|随机|默认|系统|自己|绑定|别人|空|一[个样串])
    ([\w·.\-]{{2,12}})(?![\w])
    """,
    re.VERBOSE,
)


def codes(text: str) -> Iterator[Span]:
    """Yield the passwords, account ids and numbers that a label introduces."""
    for label in _LABEL.finditer(text):
        kind = (label.lastgroup or "number").removeprefix("latin_")
        value = (_PASSWORD if kind == "secret" else _VALUE).match(text, label.end())
        if value and not UNIT.match(text, value.end()):
            is_close = bool(_CLOSE.fullmatch(text, label.end(), value.start(1)))
            if _is_value(value[1], kind, is_close):
                yield value.span(1)
    if "#" in text:
        yield from (code.span() for code in _KEYPAD.finditer(text))
    if "是我" in text:
        yield from (account.span(1) for account in _BEFORE_LABEL.finditer(text))


def nicknames(text: str) -> Iterator[Span]:
    """Yield the names of accounts, which may be in Chinese."""
    return (name.span(1) for name in _NICKNAME.finditer(text))


def heads_accounts(heading: str) -> bool:
    """Whether a column with this folded heading holds people's accounts, whatever their shape."""
    return bool(_ACCOUNTS_HEADING.fullmatch(re.sub(r"[\W_]", "", heading)))


def _is_value(value: str, kind: str, is_close: bool) -> bool:
    if _VERSION.fullmatch(value) or _PRODUCT.fullmatch(value) or MOBILE.fullmatch(value):
        return False
    digits = sum(map(str.isdigit, value))
    if kind == "secret":
        return (digits >= 3 if is_close else digits >= 4) or len(value) >= 6
    if is_public(value) and not (is_close and kind == "account" and len(value) == 8):
        return False
    if kind == "account":
        return len(value) >= 5 if is_close else len(value) >= 6 and (digits > 1 or "_" in value)
    if is_close:
        return digits >= 5 or (digits >= 2 and len(value) >= 10)
    return digits >= 7 and sum(map(str.isalpha, value)) <= 6
