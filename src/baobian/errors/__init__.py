"""The errors a user can put right. The command line prints them and exits with 2.

The files in `messages/` word each code, as `str.format` templates. `en` and `zh` are said to
everyone, so they name no flag. `command` adds advice on the command line, and `python` in an
exception's message. A value called `listing` comes last of all.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

_COMMAS = {"zh": "、", "en": ", "}
_SPACES = {"zh": "", "en": " "}


class BaobianError(Exception):
    """A problem whose message names the cause and the next step.

    Attributes:
        code: The name of a refusal in `messages/`, or None for a mistake in a call or setting.
        values: What that refusal's sentences are filled in with.

    >>> error = InputError.of("no_sheet", file="a.xlsx", sheet="三月", sheets=["一月", "二月"])
    >>> print(error)
    a.xlsx has no sheet '三月'. Its sheets are 一月, 二月.
    >>> print(error.worded("zh", "command"))
    a.xlsx 里没有工作表“三月”，只有：一月、二月。请用 --sheet 选择其中一个。
    """

    def __init__(self, *message: object) -> None:
        super().__init__(*message)
        self.code: str | None = None
        self.values: dict[str, Any] = {}

    @classmethod
    def of(cls, code: str, /, **values: Any) -> Self:
        """Return the refusal `code`, with a message for Python callers."""
        error = cls()
        error.code, error.values = code, values
        error.args = (error.worded("en", "python"),)
        return error

    def worded(
        self, lang: Literal["zh", "en"], caller: Literal["command", "python"] | None = None
    ) -> str:
        """Say what is wrong, and add any advice that suits only this kind of `caller`."""
        if self.code is None:
            return str(self)
        refusal, values = _refusals()[self.code], _in_words(self.values, lang)
        parts = [refusal[lang], refusal.get(caller, {}).get(lang)]
        sentences = _SPACES[lang].join(filter(None, parts)).format_map(values)
        return sentences + values.get("listing", "")


class InputError(BaobianError, ValueError):
    """A file, column, label or setting that cannot be used as given."""


class OutputError(BaobianError, OSError):
    """A result that could not be written. Whatever was there before is untouched."""


class ModelFileError(InputError):
    """A model file that is damaged, foreign, or written by a newer baobian."""


class NotFittedError(InputError, AttributeError):
    """A model that was used before it was trained.

    Each instance is scikit-learn's `NotFittedError` too, which is imported only to raise one.
    """

    def __new__(cls, *message: object) -> Self:
        ours: type = cls
        return super().__new__(_also_scikit_learns(ours), *message)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).__base__, self.args, vars(self)  # the class that has a name to import


class MissingExtraError(BaobianError, ImportError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, extra: str = "") -> None:
        message = (
            f"This needs baobian's {extra!r} extra. "
            f'In a clone of the project, run: pip install ".[{extra}]"'
        )
        super().__init__(*[message] if extra else [])  # without one, `of` words it


@cache
def _also_scikit_learns(ours: type) -> Any:
    from sklearn.exceptions import NotFittedError as Theirs

    if issubclass(ours, Theirs):
        return ours
    return type(ours.__name__, (ours, Theirs), {"__module__": ours.__module__})


def _in_words(values: dict[str, Any], lang: str) -> dict[str, Any]:
    """Join each list, translate a `measure`, and name the `place` of a `file`, `row` and `line`."""
    words = {
        name: _COMMAS[lang].join(map(str, value)) if isinstance(value, list) else value
        for name, value in values.items()
    }
    if "measure" in values:
        words["measure"] = _refusals()["measure"][values["measure"]][lang]
    if "file" in values:
        known = "_".join(name for name in ("file", "row", "line") if values.get(name) is not None)
        words["place"] = _refusals()["place"][known][lang].format_map(values)
    return words


@cache
def _refusals() -> dict[str, Any]:
    files = sorted(Path(__file__).with_name("messages").glob("*.toml"))
    return tomllib.loads("".join(file.read_text("utf-8") for file in files))
