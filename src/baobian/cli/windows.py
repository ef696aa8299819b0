"""What the shells of Windows leave undone, or do to a program's output."""

import glob
import os
import stat
import sys
from collections.abc import Sequence

IS_WINDOWS = sys.platform == "win32"
_UTF_8 = 65001


def expanded(arguments: Sequence[str]) -> list[str]:
    """Expand `~`, and `*` and `?`, which no Windows file has in its name.

    Typer would also expand the brackets of `评论[1].xlsx`, and `$` and `%` in a comment.
    """
    if not IS_WINDOWS:
        return list(arguments)
    words: list[str] = []
    for word in arguments:
        if word.startswith(("~/", "~\\")):
            word = os.path.expanduser(word)  # noqa: PTH111
        is_pattern = arguments[0] != "explain" and ("*" in word or "?" in word)
        pattern = word.replace("[", "[[]")
        matches = glob.glob(pattern, recursive=True) if is_pattern else []  # noqa: PTH207
        words += sorted(matches) or [word]
    return words


def may_garble_stdout() -> bool:
    """Whether stdout is a pipe that PowerShell, if it is the reader, will not decode as UTF-8."""
    if not IS_WINDOWS or _console_code_page() in (_UTF_8, 0):  # 0: there is no console
        return False
    try:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False


def _console_code_page() -> int:
    if sys.platform != "win32":
        return _UTF_8
    import ctypes

    return ctypes.windll.kernel32.GetConsoleOutputCP()
