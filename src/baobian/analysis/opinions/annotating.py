"""Annotating rows: each comment's stance and risk, and each opinion's kind, issue and topic."""

import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.issues.finding import find_issues
from baobian.analysis.issues.topic_file import TopicFile
from baobian.analysis.opinions.reading import ClauseReading
from baobian.analysis.opinions.stances import decide_stances
from baobian.analysis.opinions.topics import TOPICS
from baobian.analysis.opinions.verdicts import Verdicts
from baobian.analysis.risks.finding import find_risks
from baobian.text.masking import mask


def annotate(
    export: Export, verdicts: Verdicts, own: TopicFile
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the `comments` and `opinions` of an `Analysis`."""
    # A risk counts even in a comment that the user's model can make nothing of.
    read = verdicts.counted | (verdicts.status == "unknown")
    texts = [
        mask(text) if wanted else "" for text, wanted in zip(export.blanked, read, strict=True)
    ]
    reading = ClauseReading.of(texts)
    reading.table.loc[~verdicts.counted[reading.clauses.rows], "kind"] = None

    opinions = find_issues(reading, texts, own)
    if export.lang == "en":
        english = TOPICS | own.english
        topics = [english.get(topic, topic) for topic in opinions["topic"].tolist()]
        opinions["topic"] = pd.Series(topics, opinions.index, object)
    first = ["row", "start", "end", "kind", "topic", "issue"]
    opinions = opinions[[*first, *opinions.columns.drop(first)]].reset_index(drop=True)

    comments = pd.DataFrame(
        {
            "source_row": export.numbers,
            "text": pd.Series(export.comments, dtype=object),
            "status": verdicts.status,
            "stance": pd.Series(decide_stances(verdicts, reading.stances, opinions), dtype=object),
            "predicted": pd.Series(verdicts.predicted, dtype=object),
            "confidence": verdicts.confidence,
        }
    )
    risks = find_risks(reading.clauses).set_index("row").rename(columns={"reason": "risk"})
    risks[["risk_start", "risk_end"]] = reading.clauses.spans[risks.pop("clause")]
    return comments.join(risks.astype({"risk_start": "Int64", "risk_end": "Int64"})), opinions
