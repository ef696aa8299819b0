"""Data files of platforms' wording, read and compiled on first use."""

import re
import tomllib
from functools import cached_property
from importlib.resources import files
from typing import Any

_TERM = re.compile(r"\{([a-z_]+)\}")


class Patterns:
    """A TOML file of regular expressions, in which white space and case do not count.

    In a pattern, {name} stands for the entry of that name under `terms`: a pattern, a list of
    alternatives, or a table whose keys are the alternatives.
    """

    def __init__(self, package: str, path: str) -> None:
        self._package, self._path = package, path
        self._compiled: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, section: str) -> Any:
        return self._sections[section]

    def pattern(self, section: str, name: str) -> re.Pattern[str]:
        return self.compile(self[section][name])

    def compile(self, source: str) -> re.Pattern[str]:
        if source not in self._compiled:
            self._compiled[source] = re.compile(self._expand(source), re.VERBOSE | re.IGNORECASE)
        return self._compiled[source]

    def _expand(self, source: str) -> str:
        def term(found: re.Match[str]) -> str:
            entry = self["terms"][found[1]]
            if isinstance(entry, dict):
                return "|".join(map(re.escape, entry))
            return self._expand(entry if isinstance(entry, str) else "|".join(entry))

        return _TERM.sub(term, source)

    @cached_property
    def _sections(self) -> dict[str, Any]:
        return tomllib.loads((files(self._package) / self._path).read_text("utf-8"))
