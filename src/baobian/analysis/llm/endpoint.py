"""Where a language model is, and how much it may be asked."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from baobian.errors import InputError, MissingExtraError


@dataclass(frozen=True)
class LLM:
    """A model behind an OpenAI-compatible chat endpoint. It needs the `llm` extra.

    Attributes:
        model, url: The model's name, and the base address that `/chat/completions` is added to.
        key: What the endpoint asks for, if anything. None is ever taken from the environment.
        limit: The most comments to send. Of more, it reads a random sample.
        cache: A file that keeps the answers, so that none is paid for twice.
        workers, timeout: How many requests run side by side, and the seconds that each may take.

    >>> LLM("qwen3:8b", "http://localhost:11434/v1", key="secret").host
    'localhost:11434'
    """

    model: str
    url: str
    key: str | None = field(default=None, repr=False)
    limit: int = 2000
    cache: str | Path | None = None
    workers: int = 8
    timeout: float = 300

    def __post_init__(self) -> None:
        if not find_spec("openai"):
            raise MissingExtraError("llm")
        if not (self.model and _is_base_address(self.url)):
            raise InputError.of("llm_address")
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise InputError.of("llm_key", host=self.host, cause="not printable ASCII")
        if min(self.limit, self.workers) < 1:
            raise InputError(f"limit and workers must be at least 1 in {self}.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def _is_base_address(url: str) -> bool:
    """An address is shown and logged, so it must have no room for a password."""
    try:
        parts = urlsplit(url)
        is_located = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_located and url.isprintable() and not parts.query and "@" not in parts.netloc)
