"""The page's changes to issues, as lines of a topic file."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from baobian.analysis.issues.topic_file import parse_topic_file
from baobian.errors import InputError


def corrections_in(topics: str) -> dict[str, str | None]:
    return parse_topic_file(topics)[1] if topics else {}


def with_corrections(topics: str, corrections: Mapping[str, str | None]) -> str:
    """Add to the text of a topic file the corrections that it does not make yet.

    >>> print(with_corrections("", {"太慢": "配送慢", "迟迟不到": "配送慢", "哈哈": None}), end="")
    太慢、迟迟不到 -> 配送慢
    哈哈 -> ~
    """
    made, merged = corrections_in(topics).items(), defaultdict(list)
    for old, new in corrections.items():
        if (old, new) not in made:
            merged[new].append(old)
    lines = [*topics.splitlines(), *(_line(old, new) for new, old in merged.items())]
    return "".join(f"{line}\n" for line in lines)


def _line(old: list[str], new: str | None) -> str:
    names = "、".join(f'"{name}"' if name.startswith(tuple("#＃[【")) else name for name in old)
    line = f"{names} -> {'~' if new is None else new}"
    with suppress(InputError):
        if set(corrections_in(line).values()) == {new}:
            return line
    raise InputError.of("unwritable_name", name=new or old[0])
