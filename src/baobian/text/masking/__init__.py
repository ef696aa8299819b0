"""Making text fit to be forwarded: without people's names, or the details that lead to them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from baobian.text.masking import contacts, labelled, people
from baobian.text.masking.spans import Span, fold

_LONGEST_NAME = 60


def mask(text: str) -> str:
    """Hide names, home addresses, accounts, passwords, private numbers and the tokens in links.

    The text keeps its length, so that positions in it stay valid. Each hidden stretch has `**`.

    >>> mask("骑手张伟把我的华为摔了，电话138 0013 8000，不赔就打12315")
    '骑手**把我的华为摔了，电话138**********，不赔就打12315'
    """
    folded = fold(text)
    return _cover(text, [*contacts.find(folded), *people.find(folded)])


def presentable(text: str) -> str:
    """Mask a comment, and put it on one line."""
    return mask(" ".join(text.split()))


def mask_label(label: str) -> str:
    """Mask the name of a group or a file, in which a long number is mostly a product's or a time.

    >>> mask_label("导出_1730812345.csv"), mask_label("王建国 1730812345")
    ('导出_1730812345.csv', '*** **********')
    """
    folded = fold(label)
    names = list(people.find(folded))
    return _cover(label, [*contacts.find(folded, any_code=bool(names)), *names])


def mask_names(cells: Sequence[str], heading: str = "") -> list[str]:
    """Make the names of groups or files fit to be shown, keeping different names different.

    The column settles doubtful cells. Among products' numbers, one that could be a phone number
    stays whole. A name that is also a word, such as 金华, is masked among people but not cities.
    With a `heading`, such as 订单号, each cell is read as what that introduces.

    >>> mask_names(["100012043978", "13800138000", "5089253"])
    ['100012043978', '13800138000', '5089253']
    >>> mask_names(["13800138000", "13800138001", "13800138000"])
    ['138********', '138********_2', '138********']
    """
    names = {cell: " ".join(cell.split()) for cell in dict.fromkeys(cells)}
    masked = {name: mask_label(name) for name in names.values()}
    if not _mostly_masked(numbers := list(filter(str.isdecimal, masked)), masked):
        masked |= {number: number for number in numbers}
    if _mostly_masked(short := [name for name in masked if 2 <= len(name) <= 4], masked):
        masked |= {name: "*" * len(name) for name in short if people.could_be_name(fold(name))}
    elif len(words := [name for name in short if people.is_word(fold(name))]) > len(short) / 2:
        masked |= {word: word for word in words}
    if labelled.heads_accounts(fold(heading)):
        masked = {name: "*" * len(name) for name in masked}
    elif heading:
        masked = {x: mask_label(f"{heading}:{y}")[len(heading) + 1 :] for x, y in masked.items()}
    shown = numbered({name: hidden[:_LONGEST_NAME] for name, hidden in masked.items()})
    return [shown[names[cell]] for cell in cells]


def numbered(masked: Mapping[str, str]) -> dict[str, str]:
    """Tell apart the names that masking has made alike."""
    shown: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for name, hidden in masked.items():
        copies[hidden] += 1
        shown[name] = f"{hidden}_{copies[hidden]}" if copies[hidden] > 1 else hidden
    return shown


def without_contacts(text: str) -> str:
    """Blank the contact details of a training comment, and if it has any, the names beside them.

    A model would learn asterisks as evidence, and then take a censored word for a phone number.

    >>> without_contacts("骑手张伟太慢，我微信zw_1990").split()
    ['骑手', '太慢，我微信']
    """
    folded = fold(text)
    spans = list(contacts.find(folded))
    return _cover(text, [*spans, *people.find(folded)], " ") if spans else text


def holds_contact(label: str) -> bool:
    """Whether a short value, such as a side column's, has a contact detail in it."""
    return any(contacts.find(fold(label), any_code=False))


def _mostly_masked(names: list[str], masked: dict[str, str]) -> bool:
    return sum(masked[name] != name for name in names) >= len(names) / 2


def _cover(text: str, spans: Iterable[Span], mark: str = "*") -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [text[done:start], mark * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]])
