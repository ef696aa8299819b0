"""Being told to stop, which unwinds the stack as Ctrl+C does, so that drafts are deleted."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


def _exit(number: int, frame: object) -> None:
    # `timeout` sends its signal twice, and the second must not cut the cleaning short.
    if not isinstance(sys.exception(), SystemExit):
        sys.exit(128 + number)


def _as_sigterm(number: int, frame: object) -> None:
    signal.raise_signal(signal.SIGTERM)  # which a running server has its own way to handle


@contextmanager
def unwinding() -> Iterator[None]:
    """Exit with 143 on SIGTERM, a closed terminal or Ctrl+Break, unless they are being ignored."""
    handlers = {"SIGTERM": _exit, "SIGHUP": _as_sigterm, "SIGBREAK": _as_sigterm}
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for name, handler in handlers.items():
                number = getattr(signal, name, None)
                if number and signal.getsignal(number) is signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
