"""Which characters count as the same one: width, case and script, a code point at a time."""

import unicodedata
from functools import cache
from pathlib import Path

import numpy as np

FOLDED_PLANES = 0x20000  # rarer code points stay as they are
DROPPED = "\0"
SIMPLIFIED = Path(__file__).parent / "opencc/t2s.tsv"

# OpenCC leaves these alone, since each is also a Simplified character in some word. Folding both
# scripts onto one of the pair makes the two spellings of a comment agree.
_VARIANTS = {"著": "着", "妳": "你", "牠": "它", "乾": "干", "藉": "借", "瞭": "了", "麽": "么"}
_INVISIBLE = {*range(0xFE00, 0xFE10), *range(0x1F3FB, 0x1F400)}  # emoji styles and skin tones


@cache
def character_folds() -> np.ndarray:
    """Return a (from, to) row for each code point that changes. To 0 means it is dropped."""
    script = _simplified_forms()
    plain = (_plain(chr(point)) for point in range(FOLDED_PLANES))
    folded = np.array([ord(script.get(character, character)) for character in plain])
    changed = np.flatnonzero(folded != np.arange(FOLDED_PLANES))
    return np.column_stack([changed, folded[changed]]).astype(np.int32)


def _simplified_forms() -> dict[str, str]:
    lines = SIMPLIFIED.read_text("utf-8").splitlines()
    pairs = (line.split("\t") for line in lines if not line.startswith("#"))
    return _VARIANTS | {old: _VARIANTS.get(new, new) for old, new in pairs}


def _plain(character: str) -> str:
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Cs") or ord(character) in _INVISIBLE:
        return DROPPED
    folded = unicodedata.normalize("NFKC", character).lower()
    return folded if len(folded) == 1 else character
