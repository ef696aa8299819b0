"""Classifying every opinion against a codebook: its issues, if it has any, and its topic."""

import numpy as np
import pandas as pd

from baobian.analysis.issues.codebook import SIDES, Codebook, Entry, Kind
from baobian.analysis.issues.prototypes import Prototypes
from baobian.analysis.issues.vectors import Opinions, PhraseVectors
from baobian.analysis.issues.words import Hit, Sign, find_words, parse_words
from baobian.analysis.opinions.predictions import SPECIFIC, Predictions
from baobian.analysis.opinions.topics import topic_in
from baobian.explanation import Language
from baobian.text import normalise
from baobian.text.masking import mask_label

_SIGNED = {Sign.COMPLAINT: "complaint", Sign.PRAISE: "praise"}
_SURE = 0.75  # chosen on the training files of the corpora with opinions
_PAIR = {"clause": int, "entry": int, "probability": float}


class Assigner:
    """The opinions of an export, as the `words` of a codebook leave them.

    Its methods take that codebook, or one with more entries at its end that have no words.
    """

    def __init__(self, predictions: Predictions, codebook: Codebook, embed: PhraseVectors) -> None:
        self.embed, self._offered, entries = embed, predictions.offered, codebook.entries
        phrases = [x for at, entry in enumerate(entries) for x in parse_words(entry.words, at)]
        self._hits, off = find_words(phrases, predictions.clauses)
        clauses = _with_signs(predictions.clauses, self._hits)
        is_opinion = clauses["kind"].notna().to_numpy()
        self._all = Opinions(clauses[is_opinion], predictions.embeddings[is_opinion])
        self._off = {topic_in(entries[at].topic, "zh") for at in off if not entries[at].issue}
        self._taught = self._taught_topics(codebook)
        hints = {hit.clause: entries[hit.phrase.entry] for hit in self._hits if _is_hint(hit)}
        table = self._all.table
        general = [None] * len(table) if codebook.is_own_list else table["topic"].tolist()
        topics = [
            self._taught.get(at) or topic or (hints[at].topic if at in hints else None)
            for at, topic in zip(table.index, general, strict=True)
        ]
        self._all = Opinions(table.assign(topic=_objects(topics, table)), self._all.embeddings)

    def side(self, kind: Kind) -> Opinions:
        """Return the opinions that an issue of this kind could hold."""
        table = self._all.table
        return self._all[(table["kind"].isin(SIDES[kind]) & (table["specific"] >= SPECIFIC)).values]

    def match(self, codebook: Codebook, kind: Kind) -> pd.DataFrame:
        """Return the `clause`, `entry` and `probability` of each match.

        A word, or being an example, decides outright. A hint counts only if nothing else does.
        """
        entries = {at: x for at, x in enumerate(codebook.entries) if x.issue and x.kind == kind}
        table = self._all.table
        texts = table["text"][table["kind"].isin(SIDES[kind])]
        hits = [x for x in self._hits if x.phrase.entry in entries and x.clause in texts.index]
        examples = [(normalise(text), at) for at, x in entries.items() for text in x.examples]
        quoted = texts.rename_axis("clause").reset_index()
        quoted = quoted.merge(pd.DataFrame(examples, columns=["text", "entry"], dtype=object))
        pairs = _pairs(
            [(hit.clause, hit.phrase.entry, 1) for hit in hits if not _is_hint(hit)]
            + [(clause, entry, 1) for clause, entry in quoted[["clause", "entry"]].to_numpy()]
        )
        hinted = _pairs([(hit.clause, hit.phrase.entry, 0.5) for hit in hits if _is_hint(hit)])
        for more in self._given_or_judged(self.side(kind), entries), hinted:
            pairs = pd.concat([pairs, more[~more["clause"].isin(pairs["clause"])]])
        return pairs.drop_duplicates(["clause", "entry"], ignore_index=True)

    def opinions(self, codebook: Codebook, lang: Language) -> pd.DataFrame:
        """Return `Analysis.opinions`. A doubtful complaint counts only if the codebook has it."""
        pairs = pd.concat([self.match(codebook, kind) for kind in SIDES])
        table, masked = self._all.table, codebook.masked
        is_doubtful = (table["kind"] == "complaint") & (table["confidence"] < _SURE)
        table = table[~is_doubtful | table.index.isin([*pairs["clause"].tolist(), *self._taught])]
        issues = {at: masked.issue_of(x) for at, x in enumerate(masked.entries) if x.issue}
        shown = {at: issue for at, issue in issues.items() if not issue.hidden}
        pairs = pairs[pairs["entry"].isin(shown)].sort_values("probability", ascending=False)
        pairs["issue"] = [shown[at] for at in pairs["entry"].tolist()]
        table = table.join(pairs.drop_duplicates(["clause", "issue"]).set_index("clause"))
        found = [x if isinstance(x, Entry) else Entry(None) for x in table["issue"].tolist()]
        topics = [
            self._taught.get(at) or issue.topic or topic
            for at, issue, topic in zip(table.index, found, table["topic"].tolist(), strict=True)
        ]
        names = {x: topic_in(x, lang) for x in set(topics) if topic_in(x, "zh") not in self._off}
        names = {topic: name and mask_label(name) for topic, name in names.items()}
        columns = {
            "topic": _objects(list(map(names.get, topics)), table),
            "issue": _objects([issue.issue for issue in found], table),
            "issue_id": _objects([issue.id or None for issue in found], table),
        }
        table = table.assign(**columns, typicality=table["probability"].fillna(0))
        kept = ["row", "start", "end", "kind", *columns, "confidence", "specific", "typicality"]
        return table[kept].reset_index(drop=True)

    def _given_or_judged(self, opinions: Opinions, entries: dict[int, Entry]) -> pd.DataFrame:
        """Judge only what the `issues` that came with the predictions leave open."""
        given = opinions.table.reindex(columns=["issues"])["issues"]
        places = {entry.id: at for at, entry in entries.items()}
        pairs = [(at, places[x], 1.0) for at, x in given.explode().dropna().items() if x in places]
        added = [at for at, entry in entries.items() if entry.id not in self._offered]
        judged = self._judged(opinions if added else opinions[given.isna().to_numpy()], entries)
        is_open = judged["clause"].isin(given.index[given.isna()]) | judged["entry"].isin(added)
        return pd.concat([_pairs(pairs), judged[is_open]])

    def _judged(self, opinions: Opinions, entries: dict[int, Entry]) -> pd.DataFrame:
        if not entries:
            return _pairs([])
        pairs = Prototypes(list(entries.values()), self.embed).match(opinions)
        return pairs.assign(entry=np.array(list(entries))[pairs["entry"]])

    def _taught_topics(self, codebook: Codebook) -> dict[int, str | None]:
        """Return the topic of each clause that a row without an issue files."""
        rows = {at: entry for at, entry in enumerate(codebook.entries) if not entry.issue}
        sentences = [Entry(None, x.topic, examples=(y,)) for x in rows.values() for y in x.examples]
        alike = self._judged(self._all, dict(enumerate(sentences))).sort_values("probability")
        taught = {at: sentences[entry].topic for at, entry in alike[["clause", "entry"]].to_numpy()}
        hits = (hit for hit in self._hits if hit.phrase.entry in rows and not _is_hint(hit))
        return taught | {hit.clause: rows[hit.phrase.entry].topic for hit in hits}


def _with_signs(clauses: pd.DataFrame, hits: list[Hit]) -> pd.DataFrame:
    """Make `-词` a complaint and `+词` praise, whatever the model read, unless it is denied."""
    signed = {
        hit.clause: _SIGNED[hit.phrase.sign]
        for hit in hits
        if hit.phrase.sign in _SIGNED and not hit.is_denied
    }
    clauses = clauses.copy()
    clauses.loc[list(signed), "kind"] = list(signed.values())
    clauses.loc[list(signed), ["specific", "confidence"]] = 1.0
    return clauses


def _is_hint(hit: Hit) -> bool:
    return hit.phrase.sign is Sign.HINT


def _pairs(rows: list[tuple[int, int, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_PAIR)).astype(_PAIR)


def _objects(values: list, table: pd.DataFrame) -> pd.Series:
    return pd.Series(values, table.index, object)
