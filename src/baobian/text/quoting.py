"""Making a clause fit to stand alone, as a quote or a name."""

import re

_COARSE = re.compile(
    "[屎逼艹屌吊傻狗]|你妹|[他你尼][妈玛娘]|妈的|sb|tm|nm|脑残|智障|卧槽|一坨|死全家|\\*\\*",
    re.IGNORECASE,
)
_LINK = re.compile("(?:而且|并且|但是?|可是|不过|就是说?|只是|还有|另外|然后|所以|此外|其次|而)+")


def without_link(clause: str) -> str:
    """Drop an opening such as 但是 or 而且."""
    link = _LINK.match(clause)
    return clause[link.end() :] if link and len(clause) - link.end() > 2 else clause


def is_printable(text: str) -> bool:
    """Whether a quote could go on a slide: it has no swearing, and nothing masked."""
    return not _COARSE.search(text)
