"""Notes, warnings and progress bars. All go to stderr, which leaves stdout to results."""

import locale
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from baobian._utils import progress
from baobian.cli import streams
from baobian.errors import BaobianError
from baobian.explanation import Language

SYSTEM_LOCALE = locale.setlocale(locale.LC_CTYPE)  # "zh_CN.UTF-8", or "Chinese…" on Windows
_ERROR = {"zh": "错误：", "en": "Error: "}
_GARBLING = {
    "zh": "注意：输出是 UTF-8 编码，经过 PowerShell 的 > 或 | 可能变成乱码。"
    "classify 请改用 -o 写入文件；其他命令请先运行：",
    "en": "Warning: The output is UTF-8, which PowerShell's > and | may garble. "
    "Give classify a file with -o, or first run: ",
}


def note(message: str) -> None:
    try:
        print(streams.inert(message), file=sys.stderr, flush=True)
    except OSError:  # a note with nowhere to go is no reason to lose the result
        streams.discard(sys.stderr)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def advised(caution: Mapping[str, Any]) -> str:
    """Return a caution of the library's, with any advice that suits only the command line."""
    return str(caution["message"]) + (" Or give --cv." if caution.get("can_fold") else "")


def warn_of_garbling(arguments: Sequence[str]) -> None:
    note(_GARBLING[_language(arguments)] + "[Console]::OutputEncoding = [Text.Encoding]::UTF8")


def refuse(error: BaobianError | OSError, arguments: Sequence[str]) -> None:
    if not isinstance(error, BaobianError):
        error = BaobianError.of("system_refused", cause=str(error))
    lang = _language(arguments)
    note(_ERROR[lang] + error.worded(lang, "command"))


def _language(arguments: Sequence[str]) -> Language:
    asked = re.search(r"--lang[ =](\w+)", " ".join(arguments))
    name = asked[1] if asked else SYSTEM_LOCALE
    return "zh" if name.startswith(("zh", "Chinese")) else "en"


class _Notes(logging.Handler):
    """The library names no flag in a message, but may pass some as `extra={"advice": ...}`."""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if advice := getattr(record, "advice", None):
            message = f"{message.removesuffix('.')} ({advice})."
        (warn if record.levelno >= logging.WARNING else note)(message)


class _Bars:
    """A bar for each open task, on a display that lasts as long as the outermost."""

    def __init__(self) -> None:
        self.display: Any = None

    @contextmanager
    def __call__(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with ExitStack() as stack:
            if self.display is None:
                bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                self.display = stack.enter_context(bars)
                stack.callback(setattr, self, "display", None)
            display = self.display
            bar = display.add_task(escape(streams.inert(description)), total=total)
            stack.callback(display.remove_task, bar)
            yield lambda steps: display.advance(bar, steps)


@contextmanager
def attached() -> Iterator[None]:
    """Show the library's log, and on a terminal its progress, while the block runs."""
    logger, handler = logging.getLogger("baobian"), _Notes()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with progress.watched_by(_Bars() if sys.stderr.isatty() else None):
            yield
    finally:
        logger.removeHandler(handler)
