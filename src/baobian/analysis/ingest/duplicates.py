"""Which rows repeat an earlier one: a comment saved twice, or a text that many have pasted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from baobian.text import fingerprints
from baobian.text.normalising import code_points

# How many letters make it more than chance that two comments are the same. Many people write
# 味道不错，送得也快 by themselves, but not in the same minute, and not the same twenty characters.
_UNUSUAL, UNIQUE = 8, 20
_PASTED_COPIES = 3
# Review farms vary a template to get past filters. A text this long is one of theirs if most of its
# shingles, or runs of characters, are also in this many other texts.
PADDED, _SHINGLE, SHARED_BY = 100, 10, 5
_OPENING = 2000  # characters that are searched for a template, so that memory has a bound
_FEWEST_SAVED_AGAIN = 5  # different long comments that repeat, to show that whole pages do


@dataclass(frozen=True)
class Repeats:
    """What tells one comment from another. Codes are -1 where the export does not say.

    Attributes:
        texts: Each row's own words.
        authors, identifiers: A code for who wrote the row, and for the platform's id of it.
        times: When it was written, or NaT.
        files: A code for the file that it came from.
        templates: If these rows are a part of more, a code for the template that each varies.
    """

    texts: list[str]
    authors: np.ndarray
    identifiers: np.ndarray
    times: np.ndarray
    files: np.ndarray
    templates: np.ndarray | None = None

    def duplicates(self, among: np.ndarray) -> np.ndarray:
        """Mark the rows of `among` that are an earlier comment, saved again.

        The same author, text and time is enough. The less an export shows of who and when, the
        longer the text must be.
        """
        rows = np.flatnonzero(among)
        same = self._groups(rows, self.authors, self.times.astype(np.int64))
        firsts = rows[np.unique(same, return_index=True)[1]][same]
        letters, named, dated = self._letters[rows], self.authors[rows] >= 0, self._dated[rows]
        elsewhere = self.files[rows] != self.files[firsts]
        identified = (self.identifiers[rows] >= 0) & ~(named & dated)
        rare = np.bincount(same)[same] < _PASTED_COPIES
        sure = (
            (dated & (named | self._shows("s")))
            | ((letters >= _UNUSUAL) & (named | (dated & (elsewhere | self._shows("m")))))
            | ((letters >= UNIQUE) & (elsewhere | (dated & rare)))
            | _saved_again(same, letters >= UNIQUE)
        )
        marks = np.zeros(len(among), bool)
        marks[rows] = sure & (rows != firsts) & ~identified
        rows = rows[self.identifiers[rows] >= 0]
        marks[rows] |= pd.Series(self._groups(rows, self.identifiers)).duplicated().to_numpy()
        return marks

    def pasted(self, among: np.ndarray) -> list[np.ndarray]:
        """Return the rows of each long text that `among` has many times, the commonest first."""
        rows = np.flatnonzero(among & (self._letters >= UNIQUE))
        same = self._groups(rows)
        long = np.flatnonzero(self._letters[rows] >= PADDED)
        if self.templates is None:
            templates = _templates([self.texts[row] for row in rows[long]])
        else:
            templates = pd.Series(self.templates[rows[long]]).loc[lambda codes: codes >= 0]
        same[long[templates.index]] = len(rows) + pd.factorize(templates)[0]
        many = np.bincount(same)[same] >= _PASTED_COPIES
        copies = pd.Series(rows[many]).groupby(same[many])
        return sorted((each.to_numpy() for _, each in copies), key=len, reverse=True)

    def _groups(self, rows: np.ndarray, *keys: np.ndarray) -> np.ndarray:
        """Give the same code to those of `rows` that agree in their text and in all `keys`."""
        codes = self._text_codes[rows]
        for key in keys:
            codes = pd.factorize(codes)[0] * len(rows) + pd.factorize(key[rows])[0]
        return pd.factorize(codes)[0]

    def _shows(self, unit: str) -> bool:
        """Whether the times are exact to the second ("s") or to the minute ("m")."""
        return len(np.unique(self.times[self._dated].astype(f"M8[{unit}]").astype(int) % 60)) > 1

    @cached_property
    def _dated(self) -> np.ndarray:
        return ~np.isnat(self.times)

    @cached_property
    def _text_codes(self) -> np.ndarray:
        return pd.factorize(fingerprints(self.texts))[0]

    @cached_property
    def _letters(self) -> np.ndarray:
        """Count each text's letters. The length will do for a text that has no copy."""
        letters = np.fromiter(map(len, self.texts), int, len(self.texts))
        _, firsts, counts = np.unique(self._text_codes, return_index=True, return_counts=True)
        repeated = firsts[counts > 1]
        letters[repeated] = [sum(map(str.isalnum, self.texts[row])) for row in repeated.tolist()]
        return letters[firsts][self._text_codes]


def _saved_again(same: np.ndarray, long: np.ndarray) -> np.ndarray:
    """Mark the stretches that a crawler saved twice: those between long comments that repeat."""
    places = np.flatnonzero(long)
    repeats = np.bincount(same)[same[places]] > 1
    # In a file of pasted templates a few texts repeat; in pages saved again, nearly all do.
    runs = np.cumsum(~repeats)[repeats]
    distinct = pd.Series(same[places][repeats]).groupby(runs).transform("nunique").to_numpy()
    repeats[repeats] = distinct >= _FEWEST_SAVED_AGAIN
    if not repeats.any():
        return np.zeros(len(same), bool)
    rows = np.arange(len(same))
    before = np.searchsorted(places, rows, side="right") - 1
    after = np.searchsorted(places, rows)
    return repeats[before.clip(min=0)] & repeats[after.clip(max=len(places) - 1)]


def _templates(texts: list[str]) -> pd.Series:
    """Return the commonest shingle of each text that is mostly others' (Broder 1997)."""
    found = sampled_shingles(texts)
    found["texts"] = found.groupby("shingle")["text"].transform("size")
    is_template = (found["texts"] >= SHARED_BY).groupby(found["text"]).transform("mean") > 0.5
    commonest_first = found[is_template].sort_values(["texts", "shingle"], ascending=False)
    return commonest_first.groupby("text")["shingle"].first()


def sampled_shingles(texts: list[str]) -> pd.DataFrame:
    """Return each `text`, by its position, with each `shingle` of it that is sampled."""
    parts = [pd.DataFrame({"text": np.empty(0, int), "shingle": np.empty(0, np.uint64)})]
    for first in range(0, len(texts), 4096):
        batch = [text[:_OPENING] for text in texts[first : first + 4096]]
        points = code_points("".join(batch)).astype(np.uint64)
        owners = first + np.repeat(np.arange(len(batch)), list(map(len, batch)))
        shingles = np.zeros(len(points) - _SHINGLE, np.uint64)
        for at in range(_SHINGLE):
            shingles = (shingles + points[at : at - _SHINGLE]) * np.uint64(0x9E3779B97F4A7C15)
        kept = (shingles < 2**61) & (owners[:-_SHINGLE] == owners[_SHINGLE:])  # one in eight
        parts.append(pd.DataFrame({"text": owners[:-_SHINGLE][kept], "shingle": shingles[kept]}))
    return pd.concat(parts, ignore_index=True).drop_duplicates()
