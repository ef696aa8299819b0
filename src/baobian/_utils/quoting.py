"""Commands for a user to paste into a shell."""

import os
import re
import shlex
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./:=-]+")
# What some shell acts on even between double quotes. PowerShell takes curly quotes for straight.
_ACTIVE = re.compile(r'["“”„$`!\n]|\\$' + ("" if os.name == "nt" else r"|\\\\"))


def command_line(words: Iterable[object]) -> str:
    r"""Join words, in double quotes where those are safe, since cmd knows no others.

    >>> print(command_line(["tune", "评论.csv", r"三月\评论[1].csv", "$HOME"]))
    tune 评论.csv "三月\评论[1].csv" '$HOME'
    """
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    return shlex.quote(word) if _ACTIVE.search(word) else f'"{word}"'
